// What happens around each call of a model.
import { APICallError, type LanguageModelMiddleware } from "ai";
import { type Assignment, failure, limitReached } from "../assignment";
import { withRetries } from "./retry";

type Params = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"];

/** Without a cap, some servers stop after 4,096 tokens or fewer. */
const DEFAULT_OUTPUT_TOKENS = 32_000;
const NAMES_THE_CAP = /max_(?:\w+_)?tokens|context (?:length|window)/i;
const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** Caps, retries and counts each call, and refuses a reply that was cut off. `chosenCap` is the user's. */
export function superviseCalls(
  assignment: Assignment,
  chosenCap: number | undefined,
  signal: AbortSignal,
): LanguageModelMiddleware {
  let maxOutputTokens: number | undefined = chosenCap ?? DEFAULT_OUTPUT_TOKENS;
  return {
    specificationVersion: "v3",
    async wrapGenerate({ model, params }) {
      const prompt = markForCache(params);
      const ask = (): ReturnType<typeof model.doGenerate> =>
        withRetries(() => model.doGenerate({ ...params, prompt, maxOutputTokens }), signal);
      const spent = { calls: 1, input_tokens: 0, output_tokens: 0 };
      try {
        const result = await Promise.resolve(ask()).catch((error: unknown) => {
          // A model that cannot write as much as our default is left to its own.
          if (chosenCap !== undefined || maxOutputTokens === undefined || !refusesCap(error)) throw error;
          maxOutputTokens = undefined;
          return ask();
        });
        spent.input_tokens = result.usage.inputTokens.total ?? 0;
        spent.output_tokens = result.usage.outputTokens.total ?? 0;
        assertWhole(assignment, result.finishReason.unified, spent.output_tokens);
        return result;
      } finally {
        assignment.count(spent);
      }
    },
  };
}

/**
 * With tools, each call repeats the last one's messages. Anthropic caches only up to a mark, and the other APIs never
 * see it. The task has a mark of its own, since a cached prefix is found only within 20 blocks of one.
 */
function markForCache({ prompt, tools }: Params): Params["prompt"] {
  const isMarked = (index: number): boolean => Boolean(tools?.length) && (index === 0 || index === prompt.length - 1);
  return prompt.map((message, index) => (isMarked(index) ? { ...message, providerOptions: CACHED } : message));
}

function refusesCap(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return false;
  return [400, 422].includes(error.statusCode ?? 0) && NAMES_THE_CAP.test(error.responseBody ?? "");
}

/** Throws before the reply's tool calls are run, since half of one may be missing. */
function assertWhole(assignment: Assignment, finishReason: string, tokens: number): void {
  if (finishReason === "content-filter")
    throw failure(assignment, "had its reply withheld by the provider", "Reword the task, or choose another actor.");
  if (finishReason !== "length") return;
  const setting = `"actors": {"${assignment.actor}": {"max_output_tokens": N}}`;
  const hint = `Allow more in .plan-auditor/supervisor.json: ${setting}. If the model can write no more, make the task smaller.`;
  throw limitReached(assignment, `was cut off after ${tokens} tokens of its reply`, hint);
}
