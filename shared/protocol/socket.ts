import { dirname } from "node:path";
import { hasCode, messageOf, UserError } from "../errors";
import { assertPrivateSocketDir, type Workspace } from "../location/workspace";

const BUSY_RETRY_MS = 10;
const MAX_BUSY_RETRIES = 500;

/** The part of a socket that a client uses. */
export interface Wire {
  on(event: "data", listener: (chunk: Buffer) => void): unknown;
  on(event: "close", listener: () => void): unknown;
  write(text: string): unknown;
  ref(): unknown;
  unref(): unknown;
  destroy(): unknown;
}

export type Dial = (path: string) => Promise<Wire>;

export const dialWithNet: Dial = (path) =>
  new Promise((resolve, reject) => {
    const socket = process.getBuiltinModule("node:net").connect(path, () => resolve(socket));
    socket.on("error", reject);
  });

/** An open connection to the workspace's daemon, or undefined if it has none. */
export async function connectToDaemon(
  { socket: path }: Workspace,
  dial: Dial = dialWithNet,
): Promise<Wire | undefined> {
  for (let retries = 0; ; retries++) {
    try {
      assertPrivateSocketDir(dirname(path));
      return await dial(path);
    } catch (error) {
      if (hasCode(error, "ENOENT", "ECONNREFUSED")) return undefined;
      // EAGAIN: the daemon is there, with a full queue of connections. ECONNRESET: it closed that queue just now.
      if (!hasCode(error, "EAGAIN", "ECONNRESET") || retries === MAX_BUSY_RETRIES) throw unreachable(path, error);
      await new Promise((resolve) => setTimeout(resolve, BUSY_RETRY_MS));
    }
  }
}

function unreachable(path: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const hint = hasCode(error, "EPERM", "EACCES")
    ? "This looks like an agent's sandbox. Allow that socket in the sandbox's settings, or use the hooks and the MCP server, which run outside it. Nothing was changed."
    : "Restart the daemon: plan-auditor supervisor stop, then plan-auditor supervisor start";
  return new UserError("socket_unavailable", `cannot reach the daemon's socket ${path}: ${messageOf(error)}`, hint);
}
