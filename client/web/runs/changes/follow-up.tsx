import { type ReactNode, useState } from "react";
import type { Warned } from "../../../../shared/protocol/results";
import type { ReviewPass } from "../../../../shared/protocol/runs";
import { plural } from "../../../../shared/text";
import { change, useAction } from "../../api/action";
import { planRoute } from "../../api/request";
import { Command } from "../../ui/command";
import { Failure, Warnings } from "../../ui/parts";
import { visible } from "../../ui/visible";
import { FindingCard } from "./finding";
import { describePlace } from "./place";

/** A pass's findings, and the request for a plan that follows up the ticked ones. */
export function FollowUp({ plan, pass: { findings, requests } }: { plan: string; pass: ReviewPass }): ReactNode {
  const [ticks, setTicks] = useState<string[]>([]);
  const [warnings, setWarnings] = useState<string[]>([]);
  const { run, isBusy, error } = useAction();
  const open = findings.filter(({ status }) => status === "open").map(({ id }) => id);
  const ticked = open.filter((id) => ticks.includes(id));
  const usable = requests.filter(({ finding_ids }) => finding_ids.every((id) => open.includes(id)));
  const commands = new Map(usable.map(({ command, finding_ids }) => [command, finding_ids.length]));
  async function ask(): Promise<void> {
    setWarnings((await change<Warned>("POST", planRoute(plan, "request-plan"), { finding_ids: ticked })).warnings);
    setTicks([]);
  }
  return (
    <>
      {findings.map((finding) => {
        const { id } = finding;
        const tick = open.includes(id) && (
          <input
            type="checkbox"
            aria-label={`Follow up: ${visible(describePlace(finding))}`}
            checked={ticked.includes(id)}
            onChange={({ target }) =>
              setTicks(target.checked ? [...ticked, id] : ticked.filter((other) => other !== id))
            }
          />
        );
        return <FindingCard key={id} finding={finding} tick={tick} />;
      })}
      {open.length > 0 && (
        <div className="actions">
          {open.length > ticked.length && (
            <button type="button" className="quiet" onClick={() => setTicks(open)}>
              Tick all
            </button>
          )}
          <button type="button" className="primary" disabled={isBusy || ticked.length === 0} onClick={() => run(ask)}>
            Ask for a follow-up plan
          </button>
        </div>
      )}
      <Failure error={error} />
      {commands.size > 0 && <Warnings items={warnings} />}
      {[...commands].reverse().map(([command, count]) => (
        <div key={command} className="stack">
          <p className="faint">
            An agent submits the plan for {plural(count, "finding")} with this, where BUNDLE is its folder:
          </p>
          <Command text={command} />
        </div>
      ))}
    </>
  );
}
