import type { WorktreeConflict, WorktreeInfo, WorktreeList } from "../../../shared/protocol/worktrees";
import { nameSome } from "../../../shared/text";
import { type Block, toned } from "../view";

export function worktreesView({ worktrees, conflicts }: WorktreeList): Block[] {
  const head = ["WORKTREE", "BRANCH", "VERDICT", "AGENTS", "UPSTREAM", "UNCOMMITTED", "PATH"];
  return [
    { head, rows: worktrees.map(toRow), keepsFirstColumn: true, foldsLastColumn: true },
    ...conflicts.map((conflict) => toned("warn", describeConflict(conflict))),
  ];
}

function toRow(worktree: WorktreeInfo): string[] {
  const { name, branch, head, operation, is_current, is_locked, upstream } = worktree;
  const remarks = [operation && `in a ${operation}`, is_locked && "locked"].filter(Boolean);
  return [
    is_current ? `${name} *` : name,
    [branch ?? (head && `detached at ${head.slice(0, 7)}`), ...remarks].join(", "),
    worktree.outcome,
    nameSome(worktree.agents),
    upstream ? `${upstream.ahead} ahead, ${upstream.behind} behind` : "",
    String(worktree.uncommitted ?? ""),
    worktree.path,
  ];
}

function describeConflict({ worktrees, files, file_count }: WorktreeConflict): string {
  return `Conflict: ${joinNames(worktrees)}, in ${nameSome(files, file_count) || "the layout of their folders"}.`;
}

function joinNames(names: string[]): string {
  return [names.slice(0, -1).join(", "), ...names.slice(-1)].filter(Boolean).join(" and ");
}
