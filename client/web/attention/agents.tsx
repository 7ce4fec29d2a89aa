import { Fragment, type ReactNode } from "react";
import type { Attention } from "../../../shared/protocol/operator";
import type { AgentInfo } from "../../../shared/protocol/results";
import { AGENT_LABELS, isWaiting, listHoldings } from "../../wording/agents";
import { PathList } from "../proof/verdict";
import { Badge, Section } from "../ui/parts";
import { Time } from "../ui/time";
import { visible } from "../ui/visible";
import { Where } from "../ui/where";

export function BlockedAgents({ blocked, agents }: Pick<Attention, "blocked" | "agents">): ReactNode {
  const waiting = agents.filter(isWaiting);
  if (blocked.length + waiting.length === 0) return null;
  return (
    <Section title="Blocked agents" count={blocked.length + waiting.length}>
      <ul className="card">
        {blocked.map(({ agent, plan, reason, at, worktree }) => (
          <li key={`${agent} ${plan} ${at}`} className="item stack">
            <div className="line">
              <p className="grow">
                <strong>{visible(agent ?? "An agent")}</strong> gave up on <strong>{visible(plan)}</strong>{" "}
                <Where of={{ worktree }} />
              </p>
              <span className="faint">
                <Time at={at} />
              </span>
            </div>
            <blockquote className="lines">{visible(reason)}</blockquote>
          </li>
        ))}
        {waiting.flatMap((agent) =>
          listHoldings(agent)
            .filter(({ waiting_for }) => waiting_for.length > 0)
            .map(({ where, waiting_for }) => (
              <li key={`${agent.agent_id} ${where}`} className="item stack">
                <p>
                  <strong>{visible(agent.agent_id)}</strong> is waiting for files{where && ` in ${visible(where)}`}
                </p>
                <PathList paths={waiting_for} />
              </li>
            )),
        )}
      </ul>
    </Section>
  );
}

export function Agents({ agents }: { agents: AgentInfo[] }): ReactNode {
  return (
    <Section title="Who holds which files">
      <ul className="card">
        {agents.length === 0 && <li className="item faint">No agent is at work.</li>}
        {agents.map((agent) => (
          <AgentRow key={agent.agent_id} agent={agent} />
        ))}
      </ul>
    </Section>
  );
}

function AgentRow({ agent }: { agent: AgentInfo }): ReactNode {
  const { agent_id, state, current_action, last_heartbeat } = agent;
  const holdings = listHoldings(agent);
  return (
    <li className="item stack">
      <div className="line">
        <div className="grow">
          <h3>{visible(agent_id)}</h3>
          <div className="meta">
            {current_action && <span>{visible(current_action)}</span>}
            <span>
              seen <Time at={last_heartbeat * 1000} />
            </span>
            {holdings.every(({ owned_files }) => owned_files.length === 0) && <span>holds no files</span>}
          </div>
        </div>
        <Badge tone={AGENT_LABELS[state][1]}>{AGENT_LABELS[state][0]}</Badge>
      </div>
      {holdings.map(({ where, owned_files }, index) => (
        <Fragment key={index}>
          {where && <div className="meta">in {visible(where)}</div>}
          {owned_files.length > 0 && <PathList paths={owned_files} />}
        </Fragment>
      ))}
    </li>
  );
}
