// The only module of the daemon that a client imports. It is a bundle of its own, loaded when no daemon answers.
import { codeOf, hasCode, UserError } from "../shared/errors";
import type { Key } from "../shared/key";
import type { Workspace } from "../shared/location/workspace";
import { fieldOf } from "../shared/loose";
import { catchUpOnHooks, UNWRITABLE_LEDGER } from "./app/hooks/missed-events";
import { withdrawRequest } from "./app/hooks/tickets";
import { dispatchMethod } from "./app/methods/dispatch";
import { callDry } from "./app/methods/dry-run";
import type { Daemon } from "./app/server/daemon";
import { tidyState } from "./app/upkeep/housekeeping";
import { identifyCommand } from "./state/agents/identify";
import type { Call } from "./state/context/call";
import { isDaemonRunningChecks, readDaemonOverrides } from "./state/context/daemon-record";
import { Services } from "./state/context/services";

type CallOptions = Pick<Call, "caller" | "signal" | "progress">;

interface StandInOptions extends Pick<Call, "caller"> {
  workspace: Workspace;
  externalKey: Key | undefined;
  lockWaitMs: number;
  /** The ticket of the same request, if the daemon has it and has not answered. */
  unanswered: string | undefined;
  progress?: Call["progress"] | undefined;
}

/** The daemon's handlers, run in the caller's own process. */
export class Core {
  private readonly services: Services;

  constructor(workspace: Workspace, externalKey: Key | undefined) {
    this.services = new Services(workspace, externalKey);
  }

  call(method: string, params: unknown, options: CallOptions): Promise<unknown> {
    return callHandler({ ...options, services: this.services }, method, params);
  }

  close(): Promise<void> {
    return this.services.close();
  }
}

/** Answers a hook in the daemon's place. `obstacle` says why the answer could not be recorded, if so. */
export async function answerHook(
  method: string,
  params: unknown,
  { workspace, externalKey, caller, lockWaitMs, unanswered, progress = () => {} }: StandInOptions,
): Promise<{ result: unknown; obstacle?: UserError }> {
  if (unanswered !== undefined) withdrawRequest(workspace, unanswered);
  const services = new Services(workspace, externalKey, { lockWaitMs, overrides: readDaemonOverrides(workspace) });
  const call = { services, caller, signal: new AbortController().signal, progress };
  try {
    const isStop = fieldOf(fieldOf(params, "event"), "kind") === "stop";
    if (isStop && unanswered !== undefined && isDaemonRunningChecks(services)) {
      const hint = "Resume it, or run plan-auditor supervisor stop. Then run plan-auditor audit.";
      throw new UserError("daemon_silent", "the daemon has gone silent in the middle of an audit", hint);
    }
    return { result: await callHandler(call, method, params) };
  } catch (error) {
    if (!hasCode(error, "daemon_silent", ...UNWRITABLE_LEDGER)) throw error;
    return { result: await callDry(call, method, params, error), obstacle: error as UserError };
  } finally {
    await services.close();
  }
}

/** Runs one method as the daemon would, with the upkeep that the daemon does before and after. */
async function callHandler(call: Call, method: string, params: unknown): Promise<unknown> {
  const { services } = call;
  // It starts while the ledger is opened and verified.
  if (method === "audit" || method === "doctor") services.workers.warmUp();
  const recordsBefore = services.events.recordsSeen;
  try {
    const caller = { ...call.caller };
    await catchUpOnHooks(services, method);
    identifyCommand(services, caller);
    // Through JSON, as a reply from the daemon would be.
    return JSON.parse(JSON.stringify(await dispatchMethod({ ...call, caller }, method, params)));
  } finally {
    if (services.events.recordsSeen > recordsBefore) await tidyState(services).catch(ignoreCodedError);
  }
}

/** Ignores an expected failure of the tidying. The next call that it stops will report it. */
function ignoreCodedError(error: unknown): void {
  if (!codeOf(error)) throw error;
}

/** Makes this process the workspace's daemon. Returns undefined if it has one already. */
export async function serve(root: string): Promise<Daemon | undefined> {
  const { startDaemon } = await import("./main");
  return startDaemon({ root, overrides: {} }, true);
}
