// Which plans wait for a full audit, and whose stops rested on a selection meanwhile. It reads only the ledger.
import type { LedgerState } from "../../storage/ledger/state";
import { AUDIT_FACTS, FROZEN_FACTS, SELECTED_STOP_FACTS, toAuditFact, toFrozenFacts, toPlanFact } from "./facts";

/** A selection that no full audit has followed. */
export interface Selection {
  seq: number;
  contract: string;
  fingerprint: string;
  hasFailed: boolean;
}

export function listSelections(state: LedgerState, plan: string): Selection[] {
  const audit = state.get(toAuditFact(plan));
  const frozen = state
    .listByPrefix(toFrozenFacts(plan))
    .filter(({ seq, data }) => data.selected && (audit?.data.selected || seq > (audit?.seq ?? 0)))
    .map(({ seq, data }) => ({ ...data, seq, hasFailed: data.failures.length > 0 }));
  const whole = audit?.data.selected
    ? [{ ...audit.data, seq: audit.seq, hasFailed: audit.data.result === "failed" }]
    : [];
  return [...whole, ...frozen];
}

/** Lists the sealed plans that are owed a full audit, or whose full audit has yet to be put down to somebody. */
export function listDuePlans(state: LedgerState): string[] {
  const stops = state.listByPrefix(SELECTED_STOP_FACTS).map(({ data }) => data.plan);
  const audited = [...state.listByPrefix(AUDIT_FACTS), ...state.listByPrefix(FROZEN_FACTS)];
  const selected = audited.flatMap(({ data }) => (data.selected ? data.plan : []));
  return [...new Set([...selected, ...stops])].filter(
    (plan) =>
      state.get(toPlanFact(plan))?.data.state === "sealed" &&
      (stops.includes(plan) || listSelections(state, plan).length > 0),
  );
}
