import { type ReactNode, useState } from "react";
import type { ReviewPass, RunDetail } from "../../../../shared/protocol/runs";
import { plural } from "../../../../shared/text";
import { planRoute } from "../../api/request";
import { useResource } from "../../api/resource";
import { PlanTitle, usePlanSummary } from "../../plans/plan-title";
import { Failure, Pending, Section } from "../../ui/parts";
import { ChangedFiles } from "./files";
import { FindingsOf } from "./finding";
import { FollowUp } from "./follow-up";
import { type Marking, useMarking } from "./marking";

interface Props {
  run: RunDetail;
  pass: ReviewPass;
}

/** A run's diff, which the person reads in passes. */
export function Passes({ run }: { run: RunDetail }): ReactNode {
  const { data, error } = useResource<ReviewPass[]>(planRoute(run.plan_id, "passes"));
  const open = data?.at(-1);
  if (!data || !open) return <Pending error={error} />;
  const requested = data.flatMap(({ requests }) => requests.flatMap(({ finding_ids }) => finding_ids));
  return (
    <FindingsOf value={{ plan: run.plan_id, requested }}>
      <Failure error={error} />
      {data.slice(0, -1).map((pass) => (
        <EarlierPass key={pass.id} run={run} pass={pass} />
      ))}
      <OpenPass key={open.id} run={run} pass={open} />
    </FindingsOf>
  );
}

function OpenPass({ run, pass }: Props): ReactNode {
  const marking = useMarking(run.plan_id, pass);
  return (
    <div className="columns">
      <Section title={`Pass ${pass.number}`}>
        {pass.findings.length > 0 && (
          <a className="narrow-only" href="#findings">
            {plural(pass.findings.length, "finding")} ↓
          </a>
        )}
        <PassDiff run={run} pass={pass} marking={marking} />
      </Section>
      <div className="sections rail">
        <Section title="Findings" id="findings" count={pass.findings.length}>
          {pass.findings.length === 0 && (
            <p className="faint">
              Click a line's new number to mark a finding. Drag or shift-click for several lines. Then you can ask for a
              plan that follows your findings up.
            </p>
          )}
          <FollowUp plan={run.plan_id} pass={pass} />
        </Section>
      </div>
    </div>
  );
}

function EarlierPass({ run, pass }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const resolved = pass.findings.filter(({ status }) => status === "resolved").length;
  return (
    <details className="pass" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <strong>Pass {pass.number}</strong> · {resolved} resolved, {pass.findings.length - resolved} open
      </summary>
      {isOpen && (
        <div className="columns">
          <div className="section">
            <PassDiff run={run} pass={pass} />
          </div>
          <div className="section">
            <FollowUp plan={run.plan_id} pass={pass} />
          </div>
        </div>
      )}
    </details>
  );
}

function PassDiff({ run, pass, marking }: Props & { marking?: Marking }): ReactNode {
  const { id, opened_by, findings } = pass;
  const isRecorded = usePlanSummary(opened_by)?.contract !== null;
  return (
    <>
      {opened_by && (
        <p className="faint">
          Opened by the follow-up plan <PlanTitle id={opened_by} />
          {isRecorded
            ? "— this is what it changed."
            : "— it had no checks, so its changes were not recorded. These are the run's."}
        </p>
      )}
      <ChangedFiles
        route={opened_by ? planRoute(run.plan_id, "passes", id, "diff") : planRoute(run.plan_id, "diff")}
        namesProjects={run.projects.length > 1}
        findings={findings}
        marking={marking}
      />
    </>
  );
}
