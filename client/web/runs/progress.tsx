import type { ReactNode } from "react";
import type { RunDetail, RunInvariant } from "../../../shared/protocol/runs";
import { describeInvariant } from "../../wording/runs";
import { CheckList } from "../proof/steps";
import { Verdict } from "../proof/verdict";
import { Instruction } from "../ui/command";
import { Prose } from "../ui/facts";
import { Badge, Notice, Output, Section, Sentence } from "../ui/parts";
import { visible } from "../ui/visible";
import { About } from "./about";
import { RunSteps } from "./steps";

export function Progress({ run }: { run: RunDetail }): ReactNode {
  const { error, next_steps, invariants, guidance, proofs, projects } = run;
  return (
    <div className="columns">
      <div className="sections">
        {error && (
          <Notice
            tone={run.state === "cancelled" ? "neutral" : "bad"}
            role="status"
            title={<Sentence text={error.message} />}
          >
            <div className="stack">
              <span className="faint">{error.code}</span>
              {error.problems.length > 0 && <Output text={error.problems.join("\n")} />}
            </div>
          </Notice>
        )}
        {next_steps.length > 0 && (
          <Section title="Next steps">
            <div className="card">
              <div className="item stack">
                {next_steps.map((text) => (
                  <Instruction key={text} text={text} />
                ))}
              </div>
            </div>
          </Section>
        )}
        <Section title="Steps" count={run.progress.length}>
          <RunSteps run={run} />
        </Section>
        {invariants.length > 0 && (
          <Section title="Invariants" count={invariants.length}>
            <ul className="card">
              {invariants.map((invariant, index) => (
                <Invariant key={index} invariant={invariant} />
              ))}
            </ul>
          </Section>
        )}
        {guidance.length > 0 && (
          <Section title="Guidance" count={guidance.length}>
            <ul className="card">
              {guidance.map((text, index) => (
                <li key={index} className="item">
                  <Prose text={text} />
                </li>
              ))}
            </ul>
          </Section>
        )}
      </div>
      <div className="sections">
        {Object.entries(proofs).map(([project, { outcome, reasons, strength }]) => (
          <Section key={project} title={projects.length > 1 ? `Verdict on ${visible(project)}` : "Verdict"}>
            <Verdict outcome={outcome} reasons={reasons} strength={strength} />
          </Section>
        ))}
        <About run={run} />
      </div>
    </div>
  );
}

function Invariant({ invariant }: { invariant: RunInvariant }): ReactNode {
  const { text, source, enforced, checks, set_aside } = invariant;
  const [words, tone] = describeInvariant(invariant);
  return (
    <li className="item stack">
      <div className="line">
        <div className="grow">
          <Prose text={text} />
        </div>
        <span className="meta">{source}</span>
        <Badge tone={tone}>{words}</Badge>
      </div>
      {enforced ? (
        <CheckList checks={checks} />
      ) : (
        <p className="faint lines">{visible(set_aside ?? "The actors are told of it, and nothing checks it.")}</p>
      )}
    </li>
  );
}
