import type { ReactNode } from "react";
import type { PlanSummary } from "../../../shared/protocol/review";
import { isInQueue } from "../../../shared/protocol/review";
import { useResource } from "../api/resource";
import { useStepKeys } from "../ui/keys";
import { Page } from "../ui/page";
import { Empty, Pending, Section } from "../ui/parts";
import { PlanList } from "./plan-list";

export function PlansPage(): ReactNode {
  const { data, error } = useResource<PlanSummary[]>("/api/plans");
  useStepKeys("a.item");
  const queue = data?.filter(isInQueue) ?? [];
  const runs = data?.filter((plan) => plan.phase && !queue.includes(plan)) ?? [];
  const others = data?.filter((plan) => !plan.phase && !queue.includes(plan)) ?? [];
  return (
    <Page title="Plans">
      <header className="page-head">
        <h1>Plans</h1>
      </header>
      {(error || !data) && <Pending error={error} />}
      {data?.length === 0 && (
        <div className="card">
          <Empty icon="document" title="No plans yet">
            An agent proposes one with <code>plan-auditor plan submit</code>, and it appears here at once.
          </Empty>
        </div>
      )}
      {data && data.length > 0 && (
        <div className="sections">
          <Section title="Queue" count={queue.length}>
            {queue.length > 0 ? (
              <PlanList plans={queue} />
            ) : (
              <div className="card">
                <p className="item faint">No plan is waiting for a decision.</p>
              </div>
            )}
          </Section>
          {runs.length > 0 && (
            <Section title="Runs" count={runs.length}>
              <PlanList plans={runs} />
            </Section>
          )}
          {others.length > 0 && (
            <Section title="Other plans" count={others.length}>
              <PlanList plans={others} />
            </Section>
          )}
        </div>
      )}
    </Page>
  );
}
