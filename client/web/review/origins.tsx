import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ReviewView } from "../../../shared/protocol/review";
import { runAddress } from "../addresses";
import { usePlanSummary } from "../plans/plan-title";
import { FindingCard } from "../runs/changes/finding";
import { Section } from "../ui/parts";
import { visible } from "../ui/visible";

/** The findings on a run's diff that this plan follows up. */
export function Origins({ view: { origins } }: { view: ReviewView }): ReactNode {
  if (origins.length === 0) return null;
  return (
    <Section title="Findings that it answers" count={origins.length}>
      {[...new Set(origins.map(({ run_id }) => run_id))].map((run) => (
        <OfRun key={run} run={run} origins={origins.filter(({ run_id }) => run_id === run)} />
      ))}
    </Section>
  );
}

function OfRun({ run, origins }: { run: string; origins: ReviewView["origins"] }): ReactNode {
  const title = usePlanSummary(run)?.title ?? run;
  return (
    <>
      <p className="faint">
        On the diff of <Link href={runAddress(run, "diff")}>{visible(title)}</Link>
      </p>
      {origins.map(({ finding }) => (
        <FindingCard key={finding.id} finding={finding} />
      ))}
    </>
  );
}
