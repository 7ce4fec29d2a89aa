// The change journal, as its readers see it. Paths are relative to the workspace, and times are ISO 8601.

import type { Place, Placed } from "../schemas/doctor";

/** Stands for an agent's id in a selection, and means the changes and the work that are no agent's. */
export const THE_PERSON = "person";

export type FileStatus = "added" | "modified" | "deleted";

/** One change to one file. */
export interface JournalChange {
  id: number;
  path: string;
  status: FileStatus;
  /** Null if no agent made it. */
  agent: string | null;
  /** The agent's turn, or the number of a restore or an undo. Null for any other change. */
  turn: number | null;
  /** `claim`: an agent with no hooks held the file. `git`: HEAD moved. `outside`: no agent's tool was running. */
  cause: "edit" | "command" | "claim" | "git" | "outside" | "restore" | "undo";
  at: string;
  /** Both are null for a binary file, and for one of which there is no copy. */
  insertions: number | null;
  deletions: number | null;
}

/** Work in one file that was destroyed, and of which there is a copy. */
export interface Loss extends Placed {
  /** Absolute for a file outside the checkout that has the loss. */
  path: string;
  /** Whose work it was, and who destroyed it. Null is the person, or anything else that is no agent. */
  agent: string | null;
  by: string | null;
  at: string;
  is_ignored: boolean;
  /** It was meant, as when an agent discards its own work, so nobody was told. */
  is_quiet: boolean;
  is_restored: boolean;
  /** The command that puts it back. */
  restore: string;
  /** It was uncommitted when its worktree was removed. `at` is when that was first seen. */
  was_left?: true | undefined;
}

/** The commits of a removed worktree that no branch or tag holds. Git deletes such commits in time. */
export interface LostCommits {
  worktree: Place;
  head: string;
  count: number;
  /** The git command that gives them a branch. */
  restore: string;
}

export interface ChangeList extends Placed {
  /** Oldest first. */
  changes: JournalChange[];
  /** How many older changes were left out. */
  unlisted: number;
  /** The checkout's own, and then the work that was left in removed worktrees. */
  losses: Loss[];
  /** Absent if there are none. */
  lost_commits?: LostCommits[] | undefined;
}

export interface FileDiff {
  path: string;
  status: FileStatus;
  insertions: number;
  deletions: number;
  is_binary: boolean;
  patch: string;
}

export interface ChangeDiff {
  /** Their patches, joined, are one that `git apply` takes. */
  files: FileDiff[];
  /** The files that are left out, since there is no copy of them. */
  unsaved: string[];
}

/** What a restore or an undo does to the files, or would do. It has `worktree` if those are another checkout's. */
export interface Reversal extends Placed {
  /** Empty if there is nothing to do. */
  files: Omit<FileDiff, "patch">[];
  /** Names exactly these writes. A call that is given it as `expected` refuses to make any others. */
  preview: string;
  /** The command that takes it back. Null if nothing was written. */
  undo: string | null;
}

/** The data of a `changes.lost` record: one for each owner and destroyer, at each look at the files. */
export interface LossNews extends Pick<Loss, "agent" | "by" | "restore"> {
  paths: string[];
  path_count: number;
}

/** The data of an `agent.denied` record, which says that a hook refused a tool. */
export interface DenialNews {
  /** The agent that answers for the caller, and its turn. */
  agent: string;
  turn: number;
  tool: "edit" | "command" | "read";
  /** The command or the files, and what the agent was told. Each is one short line, without secrets. */
  subject: string;
  reason: string;
}
