import type { ReactNode } from "react";
import type { Breach } from "../../../shared/protocol/operator";
import { change, useAction } from "../api/action";
import { Failure, Path, Section } from "../ui/parts";
import { Time } from "../ui/time";
import { visible } from "../ui/visible";
import { Where } from "../ui/where";

export function Breaches({ breaches }: { breaches: Breach[] }): ReactNode {
  const { run, isBusy, error } = useAction();
  if (breaches.length === 0) return null;
  // Always by id, so that a breach that has not been shown yet is not acknowledged with the rest.
  const acknowledge = (some: Breach[]): Promise<void> =>
    run(async () => {
      for (const worktree of new Set(some.map((breach) => breach.worktree?.id))) {
        const ids = some.filter((breach) => breach.worktree?.id === worktree).map(({ id }) => id);
        await change("POST", "/api/breaches/acknowledge", { breaches: ids, worktree });
      }
    });
  return (
    <Section title="Breaches" count={breaches.length}>
      <Failure error={error} />
      <ul className="card">
        {breaches.map((breach) => (
          <li key={`${breach.worktree?.id} ${breach.id}`} className="item line">
            <div className="grow">
              <p>
                <strong>{visible(breach.accessor_agent)}</strong> changed <Path path={breach.path} />
              </p>
              <div className="meta">
                <span>held by {visible(breach.owner_agent)}</span>
                <Where of={breach} />
                <Time at={breach.at} />
              </div>
            </div>
            <button type="button" disabled={isBusy} onClick={() => acknowledge([breach])}>
              Acknowledge
            </button>
          </li>
        ))}
      </ul>
      {breaches.length > 1 && (
        <div className="actions">
          <button type="button" disabled={isBusy} onClick={() => acknowledge(breaches)}>
            Acknowledge all {breaches.length}
          </button>
        </div>
      )}
    </Section>
  );
}
