import type { ExitCode } from "../errors";
import type { Outcome } from "../schemas/doctor";

/** One checkout of the repository. */
export interface WorktreeInfo {
  /** The end of its path: as much of it as tells it from the others. */
  name: string;
  path: string;
  /** Null on a detached HEAD, unless a branch is being rebased there. */
  branch: string | null;
  /** Null before the branch's first commit. */
  head: string | null;
  is_main: boolean;
  is_current: boolean;
  is_locked: boolean;
  /** What git has begun there, and not finished. */
  operation: "merge" | "rebase" | "cherry-pick" | "revert" | null;
  outcome: Outcome;
  /** The gravest reason for an outcome other than PASS. */
  reason: string | null;
  agents: string[];
  /** In commits. Null if there is no upstream. */
  upstream: { ref: string; ahead: number; behind: number } | null;
  /** Null if git could not read its files. */
  uncommitted: number | null;
}

export interface WorktreeConflict {
  /** Two names. More only where no two conflict by themselves. */
  worktrees: string[];
  /** The first few, from the top of the repository. */
  files: string[];
  file_count: number;
}

export interface WorktreeList {
  worktrees: WorktreeInfo[];
  conflicts: WorktreeConflict[];
  /** What was left out, or could not be compared. */
  warnings: string[];
}

/** Tests that fail in the merged files, and have one cause. */
export interface MergeFailure {
  /** The fewest whose files, merged, make them fail. */
  worktrees: string[];
  /** Set if they fail in a commit that several worktrees share. Only one that stands on it is then named. */
  commit: string | null;
  /** The first few. A check that names no test goes by its command. */
  tests: string[];
  test_count: number;
  /** They fail as they are protected, and the merged files have them edited, skipped or removed. */
  is_protected_form: boolean;
  output: string[];
}

export interface WorktreeCheck {
  /** Of the merged files. It is no verdict on any checkout. */
  outcome: "PASS" | "FAIL" | "UNKNOWN";
  exit_code: ExitCode;
  /** The names of those that were merged. */
  worktrees: string[];
  conflicts: WorktreeConflict[];
  failures: MergeFailure[];
  /** Why it is UNKNOWN. */
  reason: string | null;
  /** The plans whose checks ran. */
  plans: string[];
  known_failures: number;
  /** How many merges the checks ran on. */
  runs: number;
  warnings: string[];
}
