// A bundle of its own, since the AI SDK is slow to load.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, generateText, stepCountIs, wrapLanguageModel } from "ai";
import { fetch as fetchWith } from "undici";
import { messageOf, UserError } from "../../../../shared/errors";
import { LIMITS } from "../../../../shared/limits";
import type { ActorSettings } from "../../../../shared/schemas/actor";
import { createDispatcher } from "../../../base/support/proxy";
import { type Assignment, failure, limitReached, timedOut } from "../assignment";
import type { Endpoint } from "./endpoint";
import { superviseCalls } from "./model-call";
import { ProjectView } from "./project-view";
import { causesOf, isOutOfQuota } from "./retry";
import { fileTools } from "./tools";

type Model = Parameters<typeof wrapLanguageModel>[0]["model"];

// Its warnings would land in the middle of JSON output, or of the MCP stream.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** Lets a model work with the file tools until it answers, or has had `max_steps` calls. */
export async function converse(endpoint: Endpoint, settings: ActorSettings, assignment: Assignment): Promise<string> {
  const { prompt, folder, access, mask } = assignment;
  const view = access === "none" ? undefined : new ProjectView(folder, await assignment.listUnignored(), mask);
  const deadline = AbortSignal.timeout(assignment.timeoutMs);
  const signal = AbortSignal.any([assignment.signal, deadline]);
  // Node's own fetch gives up after five minutes, and a local model may take longer.
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LIMITS.actorOutputBytes };
  const dispatcher = createDispatcher(new URL(endpoint.url), assignment.env, limits);
  // A redirect would take the key elsewhere.
  const send = ((url: string, init: object) =>
    fetchWith(url, { ...init, dispatcher, redirect: "manual" })) as unknown as typeof fetch;
  const middleware = superviseCalls(assignment, settings.max_output_tokens, signal);
  try {
    const { text } = await generateText({
      model: wrapLanguageModel({ model: modelAt(endpoint, send), middleware }),
      prompt,
      ...(view && { tools: fileTools(view, mask, access === "write", signal) }),
      stopWhen: stepCountIs(settings.max_steps ?? LIMITS.actorStepsDefault),
      maxRetries: 0,
      abortSignal: signal,
    });
    return text;
  } catch (error) {
    assignment.signal.throwIfAborted();
    if (error instanceof UserError) throw error;
    throw deadline.aborted ? timedOut(assignment) : explain(error, endpoint, assignment);
  } finally {
    await dispatcher.destroy();
  }
}

// The address and the key are always given, or the SDK would read this process's environment.
function modelAt({ api, url: baseURL, model, key: apiKey = "" }: Endpoint, send: typeof fetch): Model {
  const options = { baseURL, apiKey, fetch: send };
  if (api === "openai") return createOpenAI(options).chat(model);
  if (api === "anthropic") return createAnthropic(options).messages(model);
  return createOpenAICompatible({ ...options, name: "compatible" }).chatModel(model);
}

function explain(error: unknown, { url, model, keyVariable }: Endpoint, assignment: Assignment): UserError {
  const refusal = APICallError.isInstance(error) ? error : undefined;
  const status = refusal?.statusCode;
  const said = [...new Set(causesOf(error).map((cause) => messageOf(cause).split("\n")[0]))].join("\n");
  if (status === undefined || status < 300) {
    const hint = "Check that the server is running at that address, and speaks the format that the actor expects.";
    return failure(assignment, `got no usable answer from ${url}`, hint, said);
  }
  if (refusal && isOutOfQuota(refusal))
    return limitReached(
      assignment,
      `has no quota left at ${url}`,
      "Add credit to the account, or choose another actor.",
      said,
    );
  let hint = `Check the address, and that it serves the model ${model}.`;
  if (status === 429 || status >= 500) hint = "Try again later.";
  if (status === 401 || status === 403) {
    hint = keyVariable ? `Check the key in ${keyVariable}.` : 'Name the variable that holds its key, in "api_key_env".';
  }
  // The SDK reads only the vendors' own shape of error, and other servers have theirs.
  const unread = refusal?.data === undefined ? refusal?.responseBody : undefined;
  return failure(assignment, `got HTTP ${status} from ${url}`, hint, unread || said);
}
