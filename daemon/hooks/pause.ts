import type { ParsedParams, Result } from "../../shared/protocol/methods";
import { actorOf, type Call } from "../call";
import type { Fact, LedgerState } from "../ledger/state";

const PAUSE_FACT: Fact<{ until: string }> = "pause";

/** Has the hooks allow everything for a while. No time at all ends a pause. */
export async function pauseHooks(call: Call, { seconds, reason }: ParsedParams<"pause">): Promise<Result<"pause">> {
  const actor = actorOf(call.caller);
  const until = seconds > 0 ? new Date(Date.now() + seconds * 1000).toISOString() : null;
  await call.services.ledger.write(({ state, append }) => {
    if (until) append({ type: "pause.started", actor, data: { until, reason }, sets: PAUSE_FACT });
    else if (pausedUntil(state)) append({ type: "pause.ended", actor, data: { reason }, clears: [PAUSE_FACT] });
  });
  return { paused_until: until };
}

/** Null unless a pause is in force. */
export function pausedUntil(state: LedgerState): string | null {
  const until = state.get(PAUSE_FACT)?.data.until;
  return until !== undefined && Date.parse(until) > Date.now() ? until : null;
}
