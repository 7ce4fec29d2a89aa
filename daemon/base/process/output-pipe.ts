import { execFile } from "node:child_process";
import { constants, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { ignoring } from "../../../shared/errors";
import { systemFirstEnvironment } from "./programs";

const POLL_MS = 5;
const CHUNK_BYTES = 65_536;

export interface OutputPipe {
  reader: Socket;
  readEnd: number;
  /** For the child's stdout and stderr. The caller closes it after spawning. */
  writeEnd: number;
}

/**
 * A real pipe. Node's "pipe" is a pair of sockets: stdout and stderr would lose their order, and a script's
 * `echo > /dev/stderr` would fail on Linux.
 */
export async function openOutputPipe(scratchParent: string): Promise<OutputPipe> {
  const folder = mkdtempSync(join(scratchParent, "pipe-"));
  const path = join(folder, "output");
  try {
    await promisify(execFile)("mkfifo", ["-m", "600", path], { env: systemFirstEnvironment() });
    const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return {
      readEnd,
      writeEnd: openSync(path, constants.O_WRONLY),
      reader: new Socket({ fd: readEnd, writable: false }),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Has the reader close as soon as the last writer has. On macOS, kqueue reports a FIFO's data but never its end, which
 * only a read shows.
 */
export function watchForEnd({ reader, readEnd }: Omit<OutputPipe, "writeEnd">, platform: NodeJS.Platform): void {
  if (platform !== "darwin" || reader.destroyed) return;
  const chunk = Buffer.alloc(CHUNK_BYTES);
  const count = ignoring(["EAGAIN", "EINTR"], () => readSync(readEnd, chunk));
  if (count !== undefined) reader.push(count > 0 ? chunk.subarray(0, count) : null);
  if (count !== 0) setTimeout(() => watchForEnd({ reader, readEnd }, platform), count ? 0 : POLL_MS);
}
