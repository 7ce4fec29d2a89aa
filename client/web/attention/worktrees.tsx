import type { ReactNode } from "react";
import { labelPlace } from "../../../shared/describe-place";
import type { WorktreeList } from "../../../shared/protocol/worktrees";
import type { TroubledWorktree } from "../../../shared/schemas/doctor";
import { nameSome, plural, quoteCommand } from "../../../shared/text";
import { useResource } from "../api/resource";
import { OutcomeBadge, PathList } from "../proof/verdict";
import { Command } from "../ui/command";
import { Badge, Failure, Section, Sentence } from "../ui/parts";
import { visible } from "../ui/visible";

/** The pause between reloads. Each merges every pair of worktrees. */
const REST_MS = 5000;

export function TroubledWorktrees({ troubled = [] }: { troubled: TroubledWorktree[] | undefined }): ReactNode {
  if (troubled.length === 0) return null;
  return (
    <Section title="Trouble in other worktrees" count={troubled.length}>
      <ul className="card">
        {troubled.map(({ worktree, outcome, reason, sent_back }) => (
          <li key={worktree.id} className="item stack">
            <div className="line">
              <div className="grow">
                <h3>{visible(labelPlace(worktree))}</h3>
                {sent_back.length > 0 && <div className="meta">Sent back: {visible(nameSome(sent_back))}</div>}
              </div>
              <OutcomeBadge outcome={outcome} />
            </div>
            {reason !== null && (
              <p>
                <Sentence text={reason} />
              </p>
            )}
            <Command text={quoteCommand(["plan-auditor", "status", "--dir", worktree.path])} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** Every checkout with its own verdict, and the pairs that would conflict. */
export function Worktrees(): ReactNode {
  const { data, error } = useResource<WorktreeList>("/api/worktrees", REST_MS);
  if (!data) return <Failure error={error} />;
  return (
    <Section title="Worktrees" count={data.worktrees.length}>
      <ul className="card">
        {data.worktrees.map(({ name, path, branch, is_current, outcome, uncommitted, upstream }) => (
          <li key={path} className="item line">
            <div className="grow">
              <h3 title={path}>{visible(name)}</h3>
              <div className="meta">
                <span>{visible(branch ?? "detached")}</span>
                {is_current && <span>this checkout</span>}
                {uncommitted ? <span>{plural(uncommitted, "uncommitted file")}</span> : null}
                {upstream?.behind ? <span>{upstream.behind} behind</span> : null}
              </div>
            </div>
            <OutcomeBadge outcome={outcome} />
          </li>
        ))}
        {data.conflicts.map(({ worktrees, files, file_count }) => (
          <li key={worktrees.join("\0")} className="item stack">
            <div className="line">
              <strong className="grow">{visible(worktrees.join(" and "))}</strong>
              <Badge tone="warn">Would conflict</Badge>
            </div>
            <PathList paths={files} total={file_count} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
