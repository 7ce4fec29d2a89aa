import type { PlanSummary, ReviewStatus } from "../../../shared/protocol/review";
import { plural } from "../../../shared/text";
import { describeStanding } from "../../run-standing";
import type { Span } from "../text/line";

const TONES: Record<ReviewStatus, Span["tone"]> = {
  proposed: "warn",
  changes_requested: "accent",
  approved: "good",
  rejected: "bad",
  completed: "dim",
  withdrawn: "dim",
};
const ORDER: (ReviewStatus | null)[] = [
  "proposed",
  "changes_requested",
  "rejected",
  "approved",
  null,
  "completed",
  "withdrawn",
];

export function statusSpan(status: ReviewStatus): Span {
  return { text: status.replace("_", " "), tone: TONES[status] };
}

/** Such as "waiting to apply". */
export function standingSpan(run: PlanSummary): Span {
  const [text, tone] = describeStanding(run);
  return { text: text.toLowerCase(), tone: tone === "neutral" ? "dim" : tone };
}

/** Such as "execute/complete". */
export function runSpan(run: PlanSummary): Span {
  return { ...standingSpan(run), text: `${run.phase}/${run.state}` };
}

export function openQuestionsSpan(count: number): Span | undefined {
  return count > 0 ? { text: `${plural(count, "question")} to answer`, tone: "warn" } : undefined;
}

export function planLabel({ task_id, name }: { task_id: string; name: string }): string {
  return [...new Set([task_id, name])].filter(Boolean).join("/");
}

/** Those that wait for the person come first. */
export function byUrgency(plans: PlanSummary[]): PlanSummary[] {
  const rank = ({ status, is_terminal }: PlanSummary): number => ORDER.indexOf(is_terminal ? "completed" : status);
  return plans.toSorted((a, b) => rank(a) - rank(b));
}
