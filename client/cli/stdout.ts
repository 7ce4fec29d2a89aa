// Setting up process.stdout takes longer than the daemon does to answer, so one short result does without it.
import { fstatSync, writeSync } from "node:fs";
import { hasCode, ignoring } from "../../shared/errors";

/** A pipe takes this much without making the writer wait. */
const SHORT_BYTES = 16_384;

let stream: NodeJS.WriteStream | undefined;
let hasWritten = false;

export function stdout(): NodeJS.WriteStream {
  stream ??= process.stdout.on("error", (error) => {
    // A reader such as `head` has seen enough.
    if (!hasCode(error, "EPIPE")) throw error;
  });
  return stream;
}

export function isStdoutTty(): boolean {
  return fstatSync(1).isCharacterDevice() && stdout().isTTY === true;
}

export function writeOut(text: string): void {
  const bytes = Buffer.from(text);
  const isDirect = !stream && !hasWritten && bytes.length <= SHORT_BYTES;
  const written = (isDirect && ignoring(["EAGAIN", "EPIPE"], () => writeSync(1, bytes))) || 0;
  hasWritten = true;
  if (written < bytes.length) stdout().write(bytes.subarray(written));
}
