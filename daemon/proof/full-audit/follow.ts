// Ties an audit that somebody asks for to the full audit in the background.
import type { ParsedParams } from "../../../shared/protocol/methods";
import type { AuditResult } from "../../../shared/protocol/results";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import type { Services } from "../../state/context/services";
import {
  type Failure,
  type SelectedStop,
  toAuditFact,
  toFrozenFact,
  toSelectedStopFacts,
} from "../../state/plans/facts";
import { listDuePlans, listSelections } from "../../state/plans/selections";
import { runAudit } from "../audit/audit";
import { listShownFailures } from "../audit/failures";
import { confirmSelectedStops } from "./conclude";
import { queueFullAudit, resumeFullAudit } from "./launch";
import { joinRunningAudit } from "./wait";

const MAX_KNOWN = 500;

/** Audits, sharing a full audit that is running. A selection makes that give way, and has it follow. */
export async function auditAndFollow(call: Call, params: ParsedParams<"audit">): Promise<AuditResult> {
  const { services, caller } = call;
  const maySelect = Boolean(params.select);
  if (!maySelect) call.sharesFrom = await joinRunningAudit(call);
  const startSeq = services.ledger.state().end.count;
  const result = await runAudit(call, params);
  const hasSelected = maySelect && (await noteSelectedStop(services, caller.agent, startSeq));
  await confirmSelectedStops(services);
  await (hasSelected ? queueFullAudit(call) : resumeFullAudit(services, getCallerEnvironment(call)));
  return result;
}

/** Returns whether any plan was judged by a selection since `startSeq`. */
function noteSelectedStop({ ledger }: Services, agent: string | undefined, startSeq: number): Promise<boolean> {
  return ledger.write(({ state, append }) => {
    const plans = listDuePlans(state).filter((plan) => listSelections(state, plan).some(({ seq }) => seq > startSeq));
    if (agent === undefined) return plans.length > 0;
    const stops = plans.map((plan): SelectedStop => {
      const [audit, frozen] = [state.get(toAuditFact(plan)), state.get(toFrozenFact(plan, agent))];
      const isFrozen = frozen && frozen.seq > (audit?.seq ?? 0);
      const failures: Failure[] = isFrozen ? (frozen.data.blamed ?? []) : listShownFailures(audit?.data.history);
      const known = failures.slice(0, MAX_KNOWN).map(({ check, label, file, name }) => ({ check, label, file, name }));
      return { plan, agent, known, objection: (isFrozen ? frozen : audit)?.data.objection?.code };
    });
    for (const data of stops)
      append({
        type: "selection.made",
        actor: `agent:${agent}`,
        data,
        sets: `${toSelectedStopFacts(data.plan)}${agent}`,
      });
    return stops.length > 0;
  });
}
