import { type ReactNode, useMemo } from "react";
import type { PlainCheck, PlainStep, StepProof } from "../../../shared/protocol/plan-proof";
import type { CheckResult } from "../../../shared/protocol/results";
import { plural } from "../../../shared/text";
import { STEP_LABELS } from "../../wording/plans";
import type { StatusLabel } from "../../wording/status-label";
import { Icon } from "../ui/icon";
import { reveal } from "../ui/keys";
import { Badge, Output, TONE_ICONS } from "../ui/parts";
import { Time } from "../ui/time";
import { visible } from "../ui/visible";
import { DependencyGraph } from "./graph";

type Step = PlainStep | StepProof;

/** Past this, a graph is slow to lay out and too large to read. */
const MAX_GRAPH_STEPS = 150;

/** Shows the graph of the steps, then each step with its checks and its last results. */
export function Steps({ steps }: { steps: Step[] }): ReactNode {
  const nodes = useMemo(
    () =>
      steps.map((step) => {
        const [caption, tone] = labelStep(step);
        return { id: step.id, title: `${step.id}. ${visible(step.title)}`, caption, tone, parents: step.depends_on };
      }),
    [steps],
  );
  return (
    <div className="card">
      {steps.length > 1 && steps.length <= MAX_GRAPH_STEPS && (
        <DependencyGraph
          label="Step graph"
          nodes={nodes}
          onPick={(id) => reveal(document.getElementById(`step-${id}`))}
        />
      )}
      {steps.map((step) => (
        <StepRow key={step.id} step={step} />
      ))}
    </div>
  );
}

export function CheckList({ checks }: { checks: PlainCheck[] }): ReactNode {
  return (
    <ul className="checks">
      {checks.map(({ kind, text, notes }, index) => (
        <li key={index}>
          <Icon name={kind === "command" ? "terminal" : "document"} />
          <div className="grow">
            <span className="sr-only">{kind === "command" ? "Command: " : "File: "}</span>
            <code>{visible(text)}</code>
            {notes.length > 0 && <div className="faint">{visible(notes.join(" · "))}</div>}
          </div>
        </li>
      ))}
    </ul>
  );
}

function StepRow({ step }: { step: Step }): ReactNode {
  const [words, tone] = labelStep(step);
  const proof = "status" in step ? step : undefined;
  return (
    <section className="item stack" id={`step-${step.id}`} tabIndex={-1} aria-label={`Step ${step.id}`}>
      <div className="line">
        <h3 className="grow">
          {step.id}. {visible(step.title)}
        </h3>
        <span className="meta">
          {step.depends_on.length > 0 && <span>after {step.depends_on.join(", ")}</span>}
          {proof?.failed_attempts ? <span>{plural(proof.failed_attempts, "failed attempt")}</span> : null}
          {proof?.ran_at && (
            <span>
              ran <Time at={proof.ran_at} />
            </span>
          )}
        </span>
        {proof && <Badge tone={tone}>{words}</Badge>}
      </div>
      <CheckList checks={step.checks} />
      {proof?.stale && (
        <p className="faint">
          {proof.results.some(({ selected }) => selected)
            ? "Only the tests that the changes could reach were run."
            : "Files have changed since this step ran."}
        </p>
      )}
      {proof?.results.map((result, index) => (
        <Result key={index} result={result} isNamed={proof.results.length + step.checks.length > 2} />
      ))}
    </section>
  );
}

export function Result({ result, isNamed }: { result: CheckResult; isNamed: boolean }): ReactNode {
  const { passed, environment_fault, check, detail, output_tail, duration_ms, tests, earlier_tries } = result;
  const tone = passed ? "good" : environment_fault ? "warn" : "bad";
  return (
    <div className={`result ${tone}`}>
      <Icon name={TONE_ICONS[tone]} />
      <div className="grow">
        <div className="meta">
          <strong>{passed ? "Passed" : environment_fault ? "Could not run" : "Failed"}</strong>
          {isNamed && <code>{visible(check)}</code>}
          <span className="lines">{visible(detail)}</span>
          {tests && (
            <span>
              tests: {tests.passed} passed, {tests.failed} failed, {tests.skipped} skipped
            </span>
          )}
          {earlier_tries.length > 0 && <span>on try {earlier_tries.length + 1}</span>}
          <span>{duration_ms < 1000 ? `${Math.round(duration_ms)} ms` : `${(duration_ms / 1000).toFixed(1)} s`}</span>
        </div>
        {output_tail.trim() && (
          <details open={!passed}>
            <summary>Output</summary>
            <Output text={output_tail} />
          </details>
        )}
      </div>
    </div>
  );
}

function labelStep(step: Step): StatusLabel {
  if (!("status" in step)) return [plural(step.checks.length, "check"), "neutral"];
  const [words, tone] = STEP_LABELS[step.status];
  return step.stale ? [`${words}, stale`, tone === "good" ? "warn" : tone] : [words, tone];
}
