import type {
  MergeFailure,
  WorktreeCheck,
  WorktreeConflict,
  WorktreeInfo,
  WorktreeList,
} from "../../../shared/protocol/worktrees";
import { nameSome, plural } from "../../../shared/text";
import { type Block, indented, toned } from "../view";
import { quoted } from "./parts";

export function worktreesView({ worktrees, conflicts }: WorktreeList): Block[] {
  const head = ["WORKTREE", "BRANCH", "VERDICT", "AGENTS", "UPSTREAM", "UNCOMMITTED", "PATH"];
  return [
    { head, rows: worktrees.map(toRow), keepsFirstColumn: true, foldsLastColumn: true },
    ...conflicts.map((conflict) => toned("warn", describeConflict(conflict))),
  ];
}

export function worktreeCheckView(check: WorktreeCheck): Block[] {
  const { outcome, worktrees, conflicts, failures, reason, known_failures } = check;
  if (outcome === "UNKNOWN") return [toned("warn", `UNKNOWN: ${reason}`)];
  const [names, isOne] = [joinNames(worktrees), worktrees.length === 1];
  const excused = known_failures > 0 ? `, but for ${plural(known_failures, "known failure")}` : "";
  if (outcome === "PASS") return [toned("good", `PASS: ${names} ${isOne ? "passes" : "pass together"}${excused}.`)];
  const ending = conflicts.length > 0 ? "the worktrees do not merge" : "the checks fail on the merged files";
  return [...conflicts.map(describeConflict), ...failures.flatMap(describeFailure), toned("bad", `FAIL: ${ending}.`)];
}

function describeFailure({ worktrees, commit, tests, test_count, is_protected_form, output }: MergeFailure): string[] {
  const cause = commit
    ? `Already in commit ${commit.slice(0, 7)}${worktrees.map((name) => `, which ${name} has checked out`).join("")}`
    : `In ${joinNames(worktrees)} ${worktrees.length === 1 ? "alone" : "together"}`;
  const form = is_protected_form ? " as protected, and were edited, skipped or removed" : "";
  const next = is_protected_form
    ? ["If that is meant, audit there, and accept the change: plan-auditor tests list"]
    : [];
  const more = test_count > tests.length ? [`and ${test_count - tests.length} more`] : [];
  return [
    `${cause}, these fail${form}:`,
    ...indented([...tests, ...more]),
    ...indented(quoted(output.join("\n"))),
    ...next,
    "",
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
