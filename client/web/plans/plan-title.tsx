import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PlanSummary } from "../../../shared/protocol/review";
import { planAddress } from "../addresses";
import { useResource } from "../api/resource";
import { visible } from "../ui/visible";
import { StatusBadge } from "./status-badge";

/** A link to a plan of which only the id is known. */
export function PlanTitle({ id, showsStatus }: { id: string; showsStatus?: boolean }): ReactNode {
  const plan = usePlanSummary(id);
  return (
    <>
      <Link href={planAddress(id)}>{visible(plan?.title ?? id)}</Link>{" "}
      {showsStatus && plan && <StatusBadge status={plan.status} />}
    </>
  );
}

export function usePlanSummary(id: string | null): PlanSummary | undefined {
  return useResource<PlanSummary[]>("/api/plans").data?.find(({ plan_id }) => id !== null && plan_id === id);
}
