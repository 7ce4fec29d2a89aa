import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { bundlePath } from "../../../shared/installation";
import { getCallerEnvironment } from "../../state/context/call";
import type { Hook } from "./hook";

export type AuditEnd = { isRunning: true } | { isRunning: false; error: string | undefined };

/** Audits the sealed checks in a process of its own, which outlives the hook. Waits for it at most `waitMs`. */
export function auditDetached(hook: Hook, plans: string[], waitMs: number): Promise<AuditEnd> {
  const { call } = hook;
  const child = spawnDetached(hook, [
    "audit",
    "--sealed-only",
    "--frozen",
    "--select",
    ...plans.flatMap((plan) => ["--plan", plan]),
  ]);
  return new Promise((resolve) => {
    const end = (result: AuditEnd): void => {
      clearTimeout(timer);
      call.signal.removeEventListener("abort", leaveRunning);
      resolve(result);
      child.stdout.destroy();
    };
    const leaveRunning = (): void => end({ isRunning: true });
    const fail = ({ message }: Error): void => end({ isRunning: false, error: message });
    const timer = setTimeout(leaveRunning, waitMs);
    call.signal.addEventListener("abort", leaveRunning);
    child.on("error", fail);
    text(child.stdout)
      .then((output) => end({ isRunning: false, error: output ? JSON.parse(output).error : "it was killed" }))
      .catch(fail);
  });
}

/** Starts one of our commands for the hook's agent and workspace, in a process that outlives the hook. */
export function spawnDetached(
  { call, services, agent }: Hook,
  args: string[],
): ChildProcessByStdio<null, Readable, null> {
  const { root } = services.workspace;
  const { PLAN_AUDITOR_HMAC_KEY, PLAN_AUDITOR_HMAC_KEY_FILE } = process.env;
  // A daemon serves an agent that has no key. With none that answers, the command opens the ledger itself.
  const alone = { PLAN_AUDITOR_HMAC_KEY, PLAN_AUDITOR_HMAC_KEY_FILE, PLAN_AUDITOR_NO_DAEMON: "1" };
  const child = spawn(process.execPath, [bundlePath("cli"), ...args, "--json", "--dir", root], {
    cwd: root,
    detached: true,
    env: { ...getCallerEnvironment(call), ...(!services.daemon && alone), PLAN_AUDITOR_AGENT: agent },
    stdio: ["ignore", "pipe", "ignore"],
  });
  child.unref();
  return child;
}
