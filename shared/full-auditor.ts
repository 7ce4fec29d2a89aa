// The file that says which process makes a workspace's full audit. It is written under the ledger's write lock.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ignoring } from "./errors";
import type { Workspace } from "./location/workspace";
import { tryJson } from "./loose";
import { isAlive, type ProcessId } from "./processes";

/** A check gets two seconds to end, and a hook has six for its answer. */
const PATIENCE_MS = 3000;
/** The time that the reaper takes to end the checks of a process that was killed. */
const REAPING_MS = 300;
const POLL_MS = 5;

export interface FullAuditor extends ProcessId {
  /** Present while it runs checks: since when, and the ledger's length then. */
  running?: { sinceMs: number; seq: number } | undefined;
  /** How often it has ended a run, or given way. */
  runs: number;
  waiters: Waiter[];
}

/** A call that waits for the full audit. */
export interface Waiter extends ProcessId {
  token: string;
  agent: string | undefined;
  sinceMs: number;
}

export function toFullAuditorPath({ stateDir }: Pick<Workspace, "stateDir">): string {
  return join(stateDir, "full-auditor.json");
}

/** Returns undefined unless that process is alive. */
export function readFullAuditor(workspace: Pick<Workspace, "stateDir">): FullAuditor | undefined {
  const path = toFullAuditorPath(workspace);
  if (!existsSync(path)) return undefined;
  const auditor = tryJson(ignoring(["ENOENT"], () => readFileSync(path, "utf8")) ?? "") as FullAuditor | undefined;
  return auditor?.waiters && isAlive(auditor) ? auditor : undefined;
}

/** Ends the process and its checks. The audit stays due. */
export async function endFullAuditor(workspace: Workspace): Promise<void> {
  const auditor = readFullAuditor(workspace);
  if (auditor) await signalAndWait(auditor, auditor.running ? "SIGTERM" : "SIGKILL", () => false);
}

/** Resolves when the process has obeyed or is gone. One that takes too long is killed. */
export async function signalAndWait(
  auditor: FullAuditor,
  signal: NodeJS.Signals,
  hasObeyed: () => boolean,
): Promise<void> {
  const send = (name: NodeJS.Signals): unknown => ignoring(["ESRCH", "EPERM"], () => process.kill(auditor.pid, name));
  send(signal);
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await delay(POLL_MS))
    if (hasObeyed() || !isAlive(auditor)) return;
  // Without a start time the pid may be another process's by now.
  if (auditor.started !== null && send("SIGKILL")) await delay(REAPING_MS);
}
