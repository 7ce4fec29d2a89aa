// Names the way in which a turn ended, for the person who comes back to it. It reads nothing, and decides nothing.
import { nameSome } from "../../../shared/text";
import { isCleared, type StopDecision } from "./stop-decision";
import type { Ending } from "./turn";

export interface EndingFacts {
  /** Empty if no plan was judged. */
  decisions: Pick<StopDecision, "plan" | "state" | "summary" | "passesAlone">[];
  hasChanges: boolean;
  isPaused?: boolean;
  /** Why it gave up on a plan during this turn. */
  reasonForGivingUp: string | undefined;
  /** The files of its test changes that wait for the person. */
  changedTests: string[];
}

/** The first that fits is the ending, so the worst comes first. */
export function nameEnding({ decisions, hasChanges, isPaused, reasonForGivingUp, changedTests }: EndingFacts): Ending {
  const unproven = decisions.filter((decision) => !isCleared(decision));
  const failing = unproven.filter(({ state }) => state === "failing");
  if (failing.length > 0) return { ending: "let_go", reason: joinSummaries(failing) };
  if (decisions.length > 0 && unproven.length === 0)
    return { ending: decisions.every(({ state }) => state === "proven") ? "proven" : "passes_selection", reason: null };
  if (reasonForGivingUp !== undefined) return { ending: "gave_up", reason: reasonForGivingUp };
  if (decisions.length === 0) {
    if (!hasChanges) return { ending: "nothing_to_judge", reason: null };
    return { ending: "unchecked", reason: isPaused ? "the hooks were paused" : "no plan covers its changes" };
  }
  if (changedTests.length > 0) return { ending: "test_change", reason: `it changed ${nameSome(changedTests)}` };
  const open = unproven.filter(({ passesAlone }) => !passesAlone);
  if (open.length === 0) return { ending: "passes_alone", reason: null };
  return { ending: "unproven", reason: joinSummaries(open) };
}

export function joinSummaries(decisions: EndingFacts["decisions"]): string {
  const summaries = decisions.map(({ plan, state, summary }) =>
    state === "unsettled" ? `the audit of plan ${plan} had not ended` : summary,
  );
  return [...new Set(summaries)].join("; ");
}
