import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PlanSummary } from "../../../shared/protocol/review";
import type { Placed } from "../../../shared/schemas/doctor";
import { toPlanLabel } from "../../wording/plans";
import { planAddress } from "../addresses";
import { RunBadge } from "../runs/status";
import { Icon } from "../ui/icon";
import { useFirst } from "../ui/more";
import { Badge, Sentence } from "../ui/parts";
import { Time } from "../ui/time";
import { visible } from "../ui/visible";
import { Where } from "../ui/where";
import { StatusBadge } from "./status-badge";

export function PlanList({ plans }: { plans: (PlanSummary & Placed)[] }): ReactNode {
  const [shown, more] = useFirst(plans);
  return (
    <ul className="card">
      {shown.map((plan) => (
        <li key={toPlanKey(plan)}>{plan.phase ? <RunRow plan={plan} /> : <PlanRow plan={plan} />}</li>
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}

function PlanRow({ plan }: { plan: PlanSummary & Placed }): ReactNode {
  const { status, title, summary, name, revision, agent, updated_at, unanswered_required } = plan;
  return (
    <Link className="item line plan-row" href={planAddress(toPlanKey(plan))}>
      <Icon name={status ? "document" : "terminal"} />
      <div className="grow">
        <h3>{visible(title || name)}</h3>
        {summary && <p className="summary">{visible(summary)}</p>}
        <div className="meta">
          <span>{visible(status ? toPlanLabel(plan) : (plan.contract ?? name))}</span>
          <span>{status ? `revision ${revision}` : "checks only"}</span>
          {agent && <span>{visible(agent)}</span>}
          <Where of={plan} />
          {updated_at && <Time at={updated_at} />}
        </div>
      </div>
      <div className="actions">
        {status !== "proposed" && <StatusBadge status={status ?? plan.contract_state} />}
        {status === "proposed" &&
          (unanswered_required > 0 ? (
            <Badge tone="warn">{unanswered_required} required</Badge>
          ) : (
            <Badge tone="accent">Ready for decision</Badge>
          ))}
      </div>
    </Link>
  );
}

function RunRow({ plan }: { plan: PlanSummary & Placed }): ReactNode {
  const { title, summary, name, projects = [], phase, state, updated_at } = plan;
  return (
    <Link className="item line plan-row" href={planAddress(toPlanKey(plan))}>
      <Icon name="run" />
      <div className="grow">
        <h3>{visible(title)}</h3>
        {summary && (
          <p className="summary">
            <Sentence text={summary} />
          </p>
        )}
        <div className="meta">
          <span>{visible(`${name} on ${projects.join(", ")}`)}</span>
          <span>{`${phase}: ${state}`}</span>
          <span>{plan.plan_id}</span>
          <Where of={plan} />
          {updated_at && <Time at={updated_at} />}
        </div>
      </div>
      <div className="actions">
        <RunBadge plan={plan} />
      </div>
    </Link>
  );
}

function toPlanKey({ plan_id, contract }: PlanSummary): string {
  return plan_id ?? contract ?? "";
}
