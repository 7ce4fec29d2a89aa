// The methods that only a daemon can serve.
import { existsSync, rmSync } from "node:fs";
import { UserError } from "../../../shared/errors";
import { listSiblingRoots } from "../../../shared/location/checkouts";
import type { ParsedParams, Result } from "../../../shared/protocol/methods";
import type { Overrides, SupervisorEvent, SupervisorStatus } from "../../../shared/protocol/results";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import { recordDaemon } from "../../state/context/daemon-record";
import type { Supervision } from "../../state/context/services";
import { requireOperator } from "../../state/operator/authorise";
import { reportSupervisorStatus } from "../reports/supervisor";

export function stopDaemon(
  call: Call,
  { only_if_idle = false }: ParsedParams<"supervisor.stop">,
): Result<"supervisor.stop"> {
  const daemon = requireDaemon(call);
  return { stopping: daemon.requestStop(only_if_idle), pid: process.pid, still_serving: daemon.listOthers() };
}

/** Serves another checkout of this workspace's repository, in place of a process of its own. */
export async function serveCheckout(
  call: Call,
  { root }: ParsedParams<"supervisor.serve">,
): Promise<Result<"supervisor.serve">> {
  const daemon = requireDaemon(call);
  if (!listSiblingRoots(call.services.workspace.root).includes(root)) {
    const hint = "Start a daemon of its own there: plan-auditor supervisor start";
    throw new UserError("bad_usage", `${root} is no other checkout of this daemon's repository`, hint);
  }
  await daemon.serve(root);
  return { pid: process.pid };
}

/** Overrides the profile and the mode of supervisor.json for as long as this daemon runs. */
export async function configureDaemon(call: Call, wanted: Overrides): Promise<SupervisorStatus> {
  const { services } = call;
  requireDaemon(call);
  const current = reportSupervisorStatus(services);
  const { profile = current.profile, mode = current.mode } = wanted;
  if (profile !== current.profile || mode !== current.mode) {
    await requireOperator(services.ledger, call.caller, "changing the profile or the mode");
    await services.ledger.append({ type: "supervisor.configured", actor: "operator", data: { profile, mode } });
    services.overrides = { ...services.overrides, ...wanted };
    recordDaemon(services);
  }
  return reportSupervisorStatus(services);
}

export function subscribeToEvents(call: Call, types: string[] | undefined): Result<"events.subscribe"> {
  requireDaemon(call);
  call.subscribe?.(types);
  return { subscribed: true };
}

export function listRecentEvents(call: Call, types: string[] | undefined): SupervisorEvent[] {
  requireDaemon(call);
  return call.services.events.listRecent(types);
}

export async function openWebApp(call: Call, { port }: ParsedParams<"ui.open">): Promise<Result<"ui.open">> {
  const address = await requireDaemon(call).web.open(port, getCallerEnvironment(call));
  const entry = { type: "ui.opened", actor: "operator", data: { origin: address.origin } };
  // The page is also where the person learns of a damaged ledger.
  await call.services.ledger.append(entry).catch(() => {});
  return address;
}

/** Closes the web app and voids its token. It works without a daemon too. */
export async function closeWebApp({ services }: Call): Promise<Result<"ui.close">> {
  const { web } = services.ledger.files;
  const closed = existsSync(web);
  await services.daemon?.web.close();
  rmSync(web, { force: true });
  return { closed };
}

function requireDaemon({ services }: Call): Supervision {
  if (services.daemon) return services.daemon;
  throw new UserError("daemon_required", "the daemon is not running", "Start it: plan-auditor supervisor start");
}
