import { setTimeout } from "node:timers/promises";
import { APICallError } from "ai";
import { hasCode } from "../../../../shared/errors";
import { LIMITS } from "../../../../shared/limits";

const FIRST_WAIT_MS = 1000;
/** A server that asks for longer is out of quota, and waiting would only look like a hang. */
const MAX_WAIT_MS = 120_000;

/** Tries again after 429, 5xx or a dropped connection. Any other refusal would only be repeated. */
export async function withRetries<T>(attempt: () => PromiseLike<T>, signal: AbortSignal): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (retries >= LIMITS.actorRetries || !APICallError.isInstance(error) || !isPassing(error)) throw error;
      const waitMs = askedWaitMs(error.responseHeaders?.["retry-after"]) ?? FIRST_WAIT_MS * 2 ** retries;
      if (waitMs > MAX_WAIT_MS) throw error;
      await setTimeout(waitMs, undefined, { signal });
    }
  }
}

/** The error, and each one behind it. */
export function causesOf(error: unknown): unknown[] {
  return [error, ...(error instanceof Error && error.cause instanceof Error ? causesOf(error.cause) : [])];
}

/** OpenAI says so with 429, like a rate limit. Anthropic uses 400, and others 402. */
export function isOutOfQuota({ statusCode, responseBody = "" }: APICallError): boolean {
  return statusCode === 402 || /insufficient_quota|credit balance is too low/.test(responseBody);
}

function isPassing(error: APICallError): boolean {
  if (isOutOfQuota(error)) return false;
  const { statusCode = 0 } = error;
  const wasDropped = causesOf(error).some((cause) => hasCode(cause, "ECONNRESET", "EPIPE", "UND_ERR_SOCKET"));
  return statusCode === 429 || statusCode >= 500 || wasDropped;
}

/** Retry-After is a number of seconds, or a date. */
function askedWaitMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const waitMs = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}
