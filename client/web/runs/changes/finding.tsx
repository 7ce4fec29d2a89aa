import { createContext, type ReactNode, use } from "react";
import type { DiffFinding } from "../../../../shared/protocol/runs";
import { change, useAction } from "../../api/action";
import { planRoute } from "../../api/request";
import { PlanTitle } from "../../plans/plan-title";
import { Prose } from "../../ui/facts";
import { Badge, Failure } from "../../ui/parts";
import { visible } from "../../ui/visible";
import { describePlace } from "./place";

/** The run whose findings are shown, and the ids of those for which a follow-up was asked. Those cannot be removed. */
export const FindingsOf = createContext<{ plan: string; requested: string[] } | undefined>(undefined);

/** `tick` is a box with which it is chosen. */
export function FindingCard({ finding, tick }: { finding: DiffFinding; tick?: ReactNode }): ReactNode {
  const { id, body, status, plan_ids } = finding;
  const owner = use(FindingsOf);
  const { run, isBusy, error } = useAction();
  const canRemove = owner && status === "open" && plan_ids.length === 0 && !owner.requested.includes(id);
  return (
    <article className="comment finding">
      <div className="line">
        {tick}
        <Badge tone={status === "open" ? "warn" : "good"}>{status === "open" ? "Open" : "Resolved"}</Badge>
        <span className="meta grow">{visible(describePlace(finding))}</span>
        {canRemove && (
          <span className="tools">
            <button
              type="button"
              className="quiet"
              disabled={isBusy}
              onClick={() => run(() => change("DELETE", planRoute(owner.plan, "findings", id)))}
            >
              Remove
            </button>
          </span>
        )}
      </div>
      <Prose text={body} />
      {owner &&
        plan_ids.map((plan) => (
          <p key={plan} className="faint">
            Follow-up: <PlanTitle id={plan} showsStatus />
          </p>
        ))}
      <Failure error={error} />
    </article>
  );
}
