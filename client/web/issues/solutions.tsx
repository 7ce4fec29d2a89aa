import { type ReactNode, useRef, useState } from "react";
import { Link } from "wouter";
import type { Binding, IssueDetail } from "../../../shared/protocol/issues";
import { quoteCommand } from "../../../shared/text";
import { canChoose } from "../../wording/issues";
import { issueAddress, QUEUE_ADDRESS } from "../addresses";
import { change, useAction } from "../api/action";
import { Command } from "../ui/command";
import { Dialog } from "../ui/dialog";
import { reveal } from "../ui/keys";
import { Failure, Notice, Section, Warnings } from "../ui/parts";
import { visible } from "../ui/visible";
import { SolutionCard } from "./solution";

export function Solutions({ detail: { issue, solutions, summaries } }: { detail: IssueDetail }): ReactNode {
  const { run, isBusy, error } = useAction();
  const [binding, setBinding] = useState<Binding>();
  const [replacement, askToReplace] = useState<string>();
  const outcome = useRef<HTMLDivElement>(null);
  const hasFailed = issue.status === "failed";

  async function bind(solution: string): Promise<void> {
    askToReplace(undefined);
    await run(async () => setBinding(await change("POST", `/api${issueAddress(issue.id)}/bind`, { solution })));
    // The button is gone, and what came of it is above the cards.
    requestAnimationFrame(() => reveal(outcome.current));
  }
  const choose = issue.plan_id === null ? bind : askToReplace;
  const isBound = binding?.plan_id === issue.plan_id && (issue.status === "planned" || issue.status === "queued");

  return (
    <Section title="Solutions" count={summaries.length}>
      <div ref={outcome} className="stack aftermath" tabIndex={-1}>
        <Failure error={error} />
        {binding && isBound && (
          <>
            <Notice tone="good" role="status" title={`${visible(binding.solution_id)} is now this issue's plan`}>
              Nothing has run yet. <Link href={QUEUE_ADDRESS}>See the queue</Link>
            </Notice>
            <Warnings items={binding.warnings} />
          </>
        )}
      </div>
      {(hasFailed || (summaries.length === 0 && issue.status === "registered")) && (
        <>
          <p>{hasFailed ? "Plan it again, with the failures as evidence:" : "It has none yet. Plan it:"}</p>
          <Command text={quoteCommand(["plan-auditor", "issue", "plan", issue.id])} />
        </>
      )}
      {summaries.length === 0 && !hasFailed && issue.status !== "registered" && <p className="faint">It has none.</p>}
      <div className="solutions">
        {summaries.map((summary, index) => (
          <SolutionCard key={summary.solution_id} summary={summary} solution={solutions[index]}>
            {canChoose(issue) && (!summary.is_bound || hasFailed) && (
              <button
                type="button"
                className={issue.plan_id === null ? "primary" : undefined}
                disabled={isBusy}
                onClick={() => choose(summary.solution_id)}
              >
                {summary.is_bound ? "Try it again" : "Choose this solution"}
              </button>
            )}
          </SolutionCard>
        ))}
      </div>
      {replacement !== undefined && (
        <Dialog label="Replace the plan" onClose={() => askToReplace(undefined)}>
          <h2>Replace the plan</h2>
          <div className="sheet-body">
            <p>
              {visible(replacement)} becomes a new plan. The present one is cancelled, and any work in its sandbox is
              discarded.
            </p>
            <div className="actions">
              <button type="button" className="quiet" onClick={() => askToReplace(undefined)}>
                Cancel
              </button>
              <button type="button" className="primary" onClick={() => bind(replacement)}>
                Replace
              </button>
            </div>
          </div>
        </Dialog>
      )}
    </Section>
  );
}
