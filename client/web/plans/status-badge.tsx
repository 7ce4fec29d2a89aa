import type { ReactNode } from "react";
import type { PlanState } from "../../../shared/protocol/results";
import type { ReviewStatus } from "../../../shared/protocol/review";
import { Badge, type Tone } from "../ui/parts";

const STATUSES: Record<ReviewStatus | PlanState, [string, Tone]> = {
  proposed: ["Proposed", "accent"],
  changes_requested: ["Changes requested", "warn"],
  approved: ["Approved", "good"],
  rejected: ["Rejected", "bad"],
  completed: ["Completed", "good"],
  withdrawn: ["Withdrawn", "neutral"],
  draft: ["Not sealed", "neutral"],
  sealed: ["Sealed", "accent"],
  parked: ["Parked", "warn"],
  retired: ["Retired", "neutral"],
};

export function StatusBadge({ status }: { status: ReviewStatus | PlanState | null }): ReactNode {
  return status && <Badge tone={STATUSES[status][1]}>{STATUSES[status][0]}</Badge>;
}
