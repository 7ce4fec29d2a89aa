import type { PlanSummary } from "../shared/protocol/review";

export type RunStanding = Pick<PlanSummary, "phase" | "state" | "status">;

/** What a run's phase and state mean for the person. */
export function describeStanding({
  phase,
  state,
  status,
}: RunStanding): [string, "neutral" | "accent" | "good" | "warn" | "bad"] {
  if (state === "processing") return ["Running", "accent"];
  if (state === "errored") return ["Errored", "bad"];
  if (state === "constrained") return ["Not applied", "bad"];
  if (state === "applied") return ["Applied", "good"];
  if (state === "cancelled") return ["Cancelled", "neutral"];
  if (status === "proposed") return ["Waiting for approval", "warn"];
  if (status === "changes_requested") return ["Changes requested", "warn"];
  if (status === "rejected") return ["Rejected", "bad"];
  const isDone = phase === "apply" || (phase === "execute" && state === "complete");
  return [isDone ? "Waiting to apply" : "Waiting to start", "warn"];
}
