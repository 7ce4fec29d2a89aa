import type { ReactNode } from "react";
import type { RunDetail } from "../../../shared/protocol/runs";
import { plural } from "../../../shared/text";
import { describeTokens } from "../../wording/runs";
import { Facts, Prose } from "../ui/facts";
import { Section } from "../ui/parts";
import { Time } from "../ui/time";

/** What a run was asked, who does it and what it costs. */
export function About({ run }: { run: RunDetail }): ReactNode {
  const { projects, estimate, cost, inputs } = run;
  return (
    <>
      <Panel title="Definition of done">
        <Prose text={run.definition_of_done} />
      </Panel>
      <Panel title="Run">
        <Facts
          items={{
            Action: run.action,
            [projects.length > 1 ? "Projects" : "Project"]: projects.join(", "),
            Profile: run.automation_profile,
            Attempt: run.attempt > 1 && run.attempt,
            Created: <Time at={run.created_at} />,
            Applied: run.applied_at && <Time at={run.applied_at} />,
            Tokens: describeTokens(cost),
          }}
        />
      </Panel>
      {Object.keys(inputs).length > 0 && (
        <Panel title="Arguments">
          <Facts
            items={Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, `${value}` || '""']))}
          />
        </Panel>
      )}
      <Panel title="Actors">
        <Facts items={run.actors} />
      </Panel>
      {estimate && (
        <Panel title="Estimate">
          <Facts
            items={{
              Time: plural(estimate.minutes, "minute"),
              Tokens: estimate.tokens.toLocaleString("en"),
              Risk: estimate.risk,
            }}
          />
          {estimate.rationale && <Prose text={estimate.rationale} />}
        </Panel>
      )}
    </>
  );
}

function Panel({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Section title={title}>
      <div className="card">
        <div className="item stack">{children}</div>
      </div>
    </Section>
  );
}
