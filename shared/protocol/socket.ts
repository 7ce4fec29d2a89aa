import { connect, type Socket } from "node:net";
import { dirname } from "node:path";
import { hasCode, messageOf, UserError } from "../errors";
import { assertPrivateSocketDir, type Workspace } from "../location/workspace";

export const RESTART_HINT = "Restart the daemon: plan-auditor supervisor stop, then plan-auditor supervisor start";
const BUSY_RETRY_MS = 10;
const BUSY_WAIT_SEC = 5;

/** Connects to the workspace's daemon. Undefined if it has none. `busyWaitSec` is for one that takes no connection. */
export async function connectToDaemon(
  { socket: path }: Workspace,
  busyWaitSec: number = BUSY_WAIT_SEC,
): Promise<Socket | undefined> {
  const deadline = process.uptime() + busyWaitSec;
  for (;;) {
    try {
      assertPrivateSocketDir(dirname(path));
      return await openSocket(path);
    } catch (error) {
      if (hasCode(error, "ENOENT", "ECONNREFUSED")) return undefined;
      // EAGAIN: the daemon is there, with a full queue of connections. ECONNRESET: it closed that queue just now.
      if (!hasCode(error, "EAGAIN", "ECONNRESET")) throw unreachable(path, error);
      if (process.uptime() >= deadline)
        throw new UserError(
          "socket_unavailable",
          `the daemon has taken no connection for ${busyWaitSec} s`,
          RESTART_HINT,
        );
      await new Promise((resolve) => setTimeout(resolve, BUSY_RETRY_MS));
    }
  }
}

function openSocket(path: string): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect(path, () => resolve(socket)).on("error", reject);
  });
}

function unreachable(path: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const hint = hasCode(error, "EPERM", "EACCES") ? describeSandbox() : RESTART_HINT;
  return new UserError("socket_unavailable", `cannot reach the daemon's socket ${path}: ${messageOf(error)}`, hint);
}

/** On Linux a sandbox filters system calls, which cannot tell one socket from another. */
function describeSandbox(): string {
  const fix =
    process.platform === "linux"
      ? 'let plan-auditor run outside it (in Claude Code, add "plan-auditor *" to sandbox.excludedCommands)'
      : "allow that socket (in Claude Code, under sandbox.network.allowUnixSockets)";
  return `This looks like an agent's sandbox. Use the MCP server, which runs outside it, or ask the person to ${fix}.`;
}
