import { type ReactNode, use } from "react";
import type { PlainChecks, ReviewView } from "../../../shared/protocol/review";
import { plural } from "../../../shared/text";
import { Proof, usePlanStatus } from "../proof/proof";
import { Steps } from "../proof/steps";
import { Failure, Notice, Section, Sentences } from "../ui/parts";
import { HasRun, isSuperseded } from "./reading";

/** What approval will seal, and after approval how far the work is proven. */
export function Checks({ view }: { view: ReviewView }): ReactNode {
  const { plan, checks } = view;
  const isApproved = (plan.status === "approved" || plan.status === "completed") && !isSuperseded(view);
  const { data, error } = usePlanStatus(isApproved && plan.contract ? plan.id : null);
  return (
    <Section title={data?.proof ? "Checks and proof" : "Checks"} id="checks">
      <Failure error={error} />
      {!isApproved && <Consequences checks={checks} />}
      {isApproved && !checks && !plan.contract && <Consequences checks={null} />}
      {data?.proof ? <Proof proof={data.proof} /> : checks && <Steps steps={checks.steps} />}
      <Terms checks={checks} />
    </Section>
  );
}

export function Consequences({ checks }: { checks: PlainChecks | null }): ReactNode {
  if (use(HasRun))
    return (
      <Notice
        tone="accent"
        title={`Approval lets the run go on${checks ? `, with ${countChecks(checks)} on this machine` : ""}`}
      >
        It works in a sandbox, once you run <code>plan-auditor plan execute</code>. Approval itself runs nothing, and
        seals nothing in the workspace.
      </Notice>
    );
  if (!checks)
    return (
      <Notice tone="warn" title="This plan has no checks">
        It completes unproven, on the agent's word alone.
      </Notice>
    );
  return (
    <>
      {checks.weakenings.length > 0 && (
        <Notice tone="bad" title="These checks ask less than the ones that are sealed now">
          <Sentences items={checks.weakenings} />
        </Notice>
      )}
      <Notice
        tone="accent"
        title={`Approval seals ${countChecks(checks)} and runs ${countChecks(checks) === "1 check" ? "it" : "them"} on this machine`}
      >
        Nothing here runs before you approve, and the plan cannot be completed until every check passes.
      </Notice>
    </>
  );
}

export function Terms({ checks }: { checks: PlainChecks | null }): ReactNode {
  if (!checks || checks.terms.length === 0) return null;
  return (
    <div className="terms">
      <h3>Terms</h3>
      <Sentences items={checks.terms} />
    </div>
  );
}

export function countChecks({ steps }: PlainChecks): string {
  return plural(steps.flatMap(({ checks }) => checks).length, "check");
}
