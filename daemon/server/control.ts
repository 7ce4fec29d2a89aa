// The methods that only a daemon can serve.
import { UserError } from "../../shared/errors";
import type { ParsedParams, Result } from "../../shared/protocol/methods";
import type { Overrides, SupervisorEvent, SupervisorStatus } from "../../shared/protocol/results";
import type { Call } from "../call";
import { requireOperator } from "../operator/gate";
import { supervisorStatus } from "../reports/supervisor";
import type { Supervision } from "../services";

export function stopDaemon(
  call: Call,
  { only_if_idle = false }: ParsedParams<"supervisor.stop">,
): Result<"supervisor.stop"> {
  return { stopping: requireDaemon(call).requestStop(only_if_idle), pid: process.pid };
}

/** Takes the place of supervisor.json's values for as long as this daemon runs. */
export async function configureDaemon(call: Call, wanted: Overrides): Promise<SupervisorStatus> {
  const { services } = call;
  requireDaemon(call);
  const current = supervisorStatus(services);
  const { profile = current.profile, mode = current.mode } = wanted;
  if (profile !== current.profile || mode !== current.mode) {
    await requireOperator(services.ledger, call.caller, "changing the profile or the mode");
    await services.ledger.append({ type: "supervisor.configured", actor: "operator", data: { profile, mode } });
    services.overrides = { ...services.overrides, ...wanted };
  }
  return supervisorStatus(services);
}

export function subscribe(call: Call, types: string[] | undefined): Result<"events.subscribe"> {
  requireDaemon(call);
  call.subscribe?.(types);
  return { subscribed: true };
}

export function recentEvents(call: Call, types: string[] | undefined): SupervisorEvent[] {
  requireDaemon(call);
  return call.services.events.recent(types);
}

function requireDaemon({ services }: Call): Supervision {
  if (services.daemon) return services.daemon;
  throw new UserError("daemon_required", "the daemon is not running", "Start it: plan-auditor supervisor start");
}
