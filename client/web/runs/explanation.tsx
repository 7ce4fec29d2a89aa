import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { ExplainedDecision, RunDetail } from "../../../shared/protocol/runs";
import { plural } from "../../../shared/text";
import { runAddress } from "../addresses";
import { planRoute } from "../api/request";
import { useResource } from "../api/resource";
import { Command } from "../ui/command";
import { Facts, Prose } from "../ui/facts";
import { Details, Output, Pending, Section } from "../ui/parts";
import { Time } from "../ui/time";
import { visible } from "../ui/visible";
import { ChangedFiles } from "./changes/files";

export function Explanation({ id, run, isPicked }: { id: string; run: RunDetail; isPicked: boolean }): ReactNode {
  const { data, error } = useResource<ExplainedDecision>(`/api/decisions/${encodeURIComponent(id)}`);
  const question = useRef<HTMLDivElement>(null);
  const isReady = isPicked && data !== undefined;
  useEffect(() => {
    // In a narrow window it is below the tree, and beside a long tree it is far above the pick.
    if (isReady) question.current?.scrollIntoView({ block: "nearest" });
  }, [isReady]);
  if (!data) return <Pending error={error} />;
  const { alternatives, confidence, rationale, actor_reasoning, context_snapshot: context } = data;
  const others = alternatives.filter(({ chosen }) => !chosen);
  const linkTo = (other: string | null): ReactNode =>
    other && <Link href={runAddress(run.plan_id, "decisions", other)}>{other}</Link>;
  return (
    <div className="sections">
      <Section title="Selected decision">
        <div className="card">
          <div className="item" ref={question}>
            <h3 className="lines">{visible(data.question)}</h3>
            <div className="meta">
              <span>{data.type.replaceAll("_", " ")}</span>
              <span>{data.decision_id}</span>
              <Time at={data.created_at} />
            </div>
          </div>
          <div className="item">
            <Facts
              items={{
                Chosen: <Prose text={data.chosen} />,
                Alternatives:
                  others.length === 0 ? (
                    "None were recorded"
                  ) : (
                    <ul className="sentences">
                      {others.map(({ index, description }) => (
                        <li key={index}>{visible(description)}</li>
                      ))}
                    </ul>
                  ),
                Rationale: rationale && <Prose text={rationale} />,
                Confidence: confidence !== null && `${Math.round(confidence * 100)}%`,
                Corrects: linkTo(data.corrects_decision_id),
                "Superseded by": linkTo(data.superseded_by),
              }}
            />
          </div>
          <div className="item stack">
            <Details summary="The actor's reasoning" lines={actor_reasoning ? [actor_reasoning] : []} />
            {context && <Snapshot context={context} />}
          </div>
          {!data.superseded_by && !run.is_terminal && <HowToCorrect decision={data} />}
        </div>
      </Section>
      {data.is_correction && (
        <Section title="What this correction changed">
          <ChangedFiles
            route={planRoute(run.plan_id, "corrections", id, "diff")}
            namesProjects={run.projects.length > 1}
          />
        </Section>
      )}
    </div>
  );
}

function Snapshot({ context }: { context: NonNullable<ExplainedDecision["context_snapshot"]> }): ReactNode {
  const checkpoints = Object.entries(context.checkpoints).map(([project, hash]) => `${project}: ${hash}`);
  return (
    <details>
      <summary>Context snapshot</summary>
      <div className="stack">
        <Facts items={{ Actor: context.actor, Hash: context.hash, Checkpoints: checkpoints.join("\n") }} />
        {context.prompt && <Output text={context.prompt} />}
      </div>
    </details>
  );
}

function HowToCorrect({ decision: { type, impact, correction_hint } }: { decision: ExplainedDecision }): ReactNode {
  const later = impact.downstream_decisions;
  return (
    <div className="item stack">
      {type !== "user_intervention" && (
        <>
          <p>To supersede it{later > 0 && ` and ${plural(later, "later decision")}`}, and run again from here:</p>
          <Command text={correction_hint} />
        </>
      )}
      <p>To add guidance, and keep the work:</p>
      <Command text={correction_hint.replace("--mode revert", "--mode append")} />
    </div>
  );
}
