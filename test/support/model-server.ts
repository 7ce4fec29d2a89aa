// A model API on loopback that answers from a script, without streaming, in the OpenAI or the Anthropic format.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A text, one that is cut off, one or more tool calls, or an HTTP error. */
export type Answer =
  string | { cutOff: string } | ToolUse | ToolUse[] | { status: number; message?: string; headers?: object };
type ToolUse = { name: string; input: object };

export interface SeenRequest {
  path: string;
  headers: Record<string, string>;
  model: string;
  prompt: string;
  tools: string[];
  /** What each tool call so far came to. */
  results: string[];
  body: object;
}

/** What every answer says that it cost. */
export const TOKENS = { input: 100, output: 10 };

/**
 * A function in the script is given the request, and may take its time. Past its end the model says "Finished."
 * `env` points `openai/…`, `anthropic/…` and `ollama/…` here. The server stops when the test ends.
 */
export async function startModelServer(script: (Answer | ((request: SeenRequest) => Answer | Promise<Answer>))[]) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (request, response) => {
    const send = (status, body, headers?) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const seen = describe(request, await json(request));
    const number = requests.push(seen);
    const format = { "/v1/chat/completions": openAiBody, "/v1/messages": anthropicBody }[seen.path];
    if (!format) return send(404, {});
    const next = script[number - 1] ?? "Finished.";
    const answer = typeof next === "function" ? await next(seen) : next;
    if (typeof answer === "string") return send(200, format(answer, []));
    if ("cutOff" in answer) return send(200, format(answer.cutOff, [], true));
    if ("status" in answer) {
      const error = { type: "api_error", message: answer.message ?? "refused" };
      return send(answer.status, { type: "error", error }, answer.headers);
    }
    const calls = [answer].flat().map((call, index) => ({ ...call, id: `call_${number}_${index}` }));
    send(200, format(null, calls));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = {
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: "key-for-openai",
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "key-for-anthropic",
    OLLAMA_HOST: new URL(url).host,
  };
  return { url, env, requests };
}

function describe({ url, headers }, body): SeenRequest {
  const { model, messages, tools = [] } = body;
  const textOf = (content) => (typeof content === "string" ? content : content.map(({ text }) => text).join(""));
  const parts = messages.flatMap((message) => (Array.isArray(message.content) ? message.content : message));
  return {
    path: url,
    body,
    headers,
    model,
    prompt: textOf(messages[0].content),
    tools: tools.map((tool) => (tool.function ?? tool).name),
    results: parts
      .filter(({ role, type }) => role === "tool" || type === "tool_result")
      .map((part) => textOf(part.content)),
  };
}

function openAiBody(content, calls, isCutOff = false) {
  const tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content, tool_calls };
  return {
    choices: [{ index: 0, message, finish_reason: isCutOff ? "length" : content === null ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output },
  };
}

function anthropicBody(text, calls, isCutOff = false) {
  return {
    type: "message",
    content: text === null ? calls.map((call) => ({ type: "tool_use", ...call })) : [{ type: "text", text }],
    stop_reason: isCutOff ? "max_tokens" : text === null ? "tool_use" : "end_turn",
    usage: { input_tokens: TOKENS.input, output_tokens: TOKENS.output },
  };
}
