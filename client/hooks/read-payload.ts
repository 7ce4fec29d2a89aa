import { readSync } from "node:fs";
import { ignoring } from "../../shared/errors";
import { LIMITS } from "../../shared/limits";

const CHUNK_BYTES = 65_536;

/** The JSON object on stdin. */
export function readPayload(): Record<string, unknown> {
  const text = readStdin().trim();
  if (text === "") throw new Error("the hook got no payload on stdin");
  let payload: unknown;
  try {
    payload = JSON.parse(text);
  } catch {
    throw new Error("the hook's payload is cut short, or is not JSON");
  }
  if (typeof payload === "object" && payload !== null && !Array.isArray(payload))
    return payload as Record<string, unknown>;
  throw new Error("the hook's payload is not a JSON object");
}

// Without process.stdin, which is slow to set up.
function readStdin(): string {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= LIMITS.hookPayloadBytes; ) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = ignoring(["EAGAIN"], () => readSync(0, chunk));
    if (length === 0) return Buffer.concat(chunks).toString();
    // The host's pipe does not block, and is empty for now.
    if (length === undefined) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    else chunks.push(Buffer.from(chunk.subarray(0, length)));
    total += length ?? 0;
  }
  throw new Error(`the hook's payload has over ${LIMITS.hookPayloadBytes} bytes`);
}
