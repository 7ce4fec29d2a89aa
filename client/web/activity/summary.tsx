// What stands above and beside the timeline.
import type { ReactNode } from "react";
import { Link } from "wouter";
import { prefixPlace } from "../../../shared/describe-place";
import type { Activity, TurnEntry } from "../../../shared/protocol/activity";
import { plural } from "../../../shared/text";
import { describeSize, groupByAgent, tallyTurns, toEntryKey, WAITING_LABELS } from "../../wording/activity";
import { Command } from "../ui/command";
import { useFirst } from "../ui/more";
import { Badge, Section } from "../ui/parts";
import { visible } from "../ui/visible";
import { LossRow } from "./entries";
import type { Reversing } from "./reverse-dialog";

const FIRST_WAITING = 5;

/** A loss is restored here. All the rest is decided on the home page. */
export function Waiting({
  activity,
  onReverse,
}: {
  activity: Activity;
  onReverse(reversing: Reversing): void;
}): ReactNode {
  const { waiting, timeline } = activity;
  const losses = timeline.filter((entry) => entry.kind === "loss").filter(({ state }) => state === "lost");
  const [shown, more] = useFirst([...losses, ...waiting.filter(({ kind }) => kind !== "loss")], FIRST_WAITING);
  if (shown.length === 0) return null;
  return (
    <Section title="Waiting for you" count={waiting.length}>
      <ul className="card">
        {shown.map((item, index) =>
          "paths" in item ? (
            <LossRow key={toEntryKey(item)} loss={item} onReverse={onReverse} />
          ) : (
            <li key={index} className="item entry">
              <div className="line">
                <span className="state">
                  <Badge tone={WAITING_LABELS[item.kind][1]}>{WAITING_LABELS[item.kind][0]}</Badge>
                </span>
                <Link href="/" className="grow step">
                  {visible(prefixPlace(item, item.text))}
                </Link>
              </div>
              {item.kind === "commits" && <Command text={item.command} />}
            </li>
          ),
        )}
      </ul>
      {more}
    </Section>
  );
}

interface AgentsProps {
  turns: TurnEntry[];
  chosen: string | undefined;
  onChoose(agent: string | undefined): void;
}

export function AgentSummaries({ turns, chosen, onChoose }: AgentsProps): ReactNode {
  const agents = groupByAgent(turns).sort(([a], [b]) => a.localeCompare(b));
  if (agents.length === 0) return null;
  return (
    <Section title="Agents" count={agents.length}>
      <ul className="card">
        {agents.map(([agent, own]) => (
          <li key={agent}>
            <button
              type="button"
              className="item agent-summary"
              title="Show only this agent"
              aria-pressed={agent === chosen}
              onClick={() => onChoose(agent === chosen ? undefined : agent)}
            >
              <strong>{visible(agent)}</strong>
              <span>
                {plural(own.length, "turn")}, {describeSize(own)}
              </span>
              <span className="faint">{tallyTurns(own).join(", ")}</span>
            </button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
