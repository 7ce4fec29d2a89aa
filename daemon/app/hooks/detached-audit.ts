import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { messageOf } from "../../../shared/errors";
import { bundlePath } from "../../../shared/installation";
import { encodeFrame, FrameSplitter } from "../../../shared/protocol/framing";
import type { ServerFrame } from "../../../shared/protocol/messages";
import { connectToDaemon } from "../../../shared/protocol/socket";
import { getCallerEnvironment } from "../../state/context/call";
import type { Hook } from "./hook";

export type AuditEnd = { isRunning: true } | { isRunning: false; error: string | undefined };

interface StartedAudit {
  /** Resolves at its end, with the reason if it could not be carried out. */
  error: Promise<string | undefined>;
  /** Lets the hook's process end before it. */
  leave(): void;
}

const KILLED = "it was killed";

/** Audits the sealed checks in a call of its own, which outlives the hook. Waits for it at most `waitMs`. */
export async function auditDetached(hook: Hook, plans: string[], waitMs: number): Promise<AuditEnd> {
  const { call, services } = hook;
  // With a daemon, a process would only pass the call back to it, and take longer to start than a selection takes.
  const socket = services.daemon && (await connectToDaemon(services.workspace));
  const audit = socket ? auditInDaemon(hook, plans, socket) : auditInProcess(hook, plans);
  return new Promise((resolve) => {
    const end = (result: AuditEnd): void => {
      clearTimeout(timer);
      call.signal.removeEventListener("abort", leaveRunning);
      resolve(result);
      audit.leave();
    };
    const leaveRunning = (): void => end({ isRunning: true });
    const timer = setTimeout(leaveRunning, waitMs);
    call.signal.addEventListener("abort", leaveRunning);
    audit.error.catch(messageOf).then((error) => end({ isRunning: false, error }));
  });
}

/** Goes through the socket, so that the daemon counts itself busy, and ends the audit when it stops. */
function auditInDaemon({ call, services, agent }: Hook, plans: string[], socket: Socket): StartedAudit {
  const params = { plan: plans, sealed_only: true, frozen: true, select: true };
  const env = { ...getCallerEnvironment(call), PLAN_AUDITOR_AGENT: agent };
  socket.write(encodeFrame("audit", { params, caller: { agent, env, cwd: services.workspace.root } }));
  const readError = async (): Promise<string | undefined> => {
    const splitter = new FrameSplitter(Number.POSITIVE_INFINITY);
    for await (const chunk of socket)
      for (const frame of splitter.push(chunk)) {
        const { type, data }: ServerFrame = JSON.parse(frame.toString());
        if (type === "reply") return data.ok ? undefined : data.error.message;
      }
    return KILLED;
  };
  return { error: readError(), leave() {} };
}

function auditInProcess(hook: Hook, plans: string[]): StartedAudit {
  const flags = ["--sealed-only", "--frozen", "--select", ...plans.flatMap((plan) => ["--plan", plan])];
  const child = spawnDetached(hook, ["audit", ...flags]);
  const error = new Promise<string | undefined>((resolve, reject) => {
    child.on("error", reject);
    text(child.stdout)
      .then((output) => (output ? JSON.parse(output).error : KILLED))
      .then(resolve, reject);
  });
  return { error, leave: () => child.stdout.destroy() };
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
