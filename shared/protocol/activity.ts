// What has happened in the repository since some time. Times are ISO 8601.

import type { Assessment, Placed } from "../schemas/doctor";
import type { DenialNews, FileStatus, Loss } from "./changes";

/**
 * How a turn ended.
 * - `passes_selection`: the tests that its changes can reach pass, and the full audit has not ended.
 * - `failed_later`: that full audit found a failure of its making.
 * - `passes_alone`: its work passes without the other agents' unfinished changes.
 * - `unproven`: it stopped over something that it does not answer for.
 * - `let_go`: its work still failed when it had been sent back as often as the limits allow.
 * - `test_change`, `in_review`: the person has to decide on a test that it changed, or on its plan.
 * - `unchecked`: it changed files, and no plan covers them or the hooks were paused.
 */
export type TurnEnding =
  | "proven"
  | "passes_selection"
  | "failed_later"
  | "passes_alone"
  | "unproven"
  | "let_go"
  | "gave_up"
  | "test_change"
  | "in_review"
  | "interrupted"
  | "unchecked"
  | "nothing_to_judge";

/**
 * A turn with no end on record is `working`, `waiting` for its background tasks, or `silent`. An agent with no hooks
 * has a turn for as long as it holds files, which is then `released`.
 */
export type TurnState = TurnEnding | "working" | "waiting" | "silent" | "released";

/** The data of a `turn.began` record. `at` is the event's own time, since it may have waited for the ledger. */
export interface TurnBeginNews {
  agent: string;
  turn: number;
  at: string;
  /** One short line, without secrets. */
  prompt: string;
}

/** The data of a `turn.ended` record. */
export interface TurnEndNews extends Omit<TurnBeginNews, "prompt"> {
  ending: TurnEnding;
  reason: string | null;
}

/** The lines that its edits added and removed. A line that was added and then removed counts in both. */
export interface LineCounts {
  insertions: number;
  deletions: number;
}

export interface ChangedFile extends LineCounts {
  path: string;
  status: FileStatus;
}

export interface TurnEntry extends LineCounts, Placed {
  kind: "turn";
  agent: string;
  turn: number;
  /** When it began, or was first heard of. */
  at: string;
  ended_at: string | null;
  /** Null if its host did not say. */
  prompt: string | null;
  state: TurnState;
  reason: string | null;
  files: ChangedFile[];
  /** Each time that it wanted to stop, and was sent back. */
  blocks: { at: string; reason: string }[];
  denials: (Pick<DenialNews, "tool" | "subject" | "reason"> & { at: string })[];
}

/** The files of one owner that were destroyed at one moment, or all that were left in a removed worktree. */
export interface LossEntry extends Pick<Loss, "worktree" | "was_left"> {
  kind: "loss";
  /** Whose work it was, and who destroyed it. Null is the person, or anything else that is no agent. */
  agent: string | null;
  by: string | null;
  at: string;
  paths: string[];
  /** `discarded`: it was meant, so it does not wait for the person. */
  state: "lost" | "discarded" | "restored";
  /** The command that puts it back. */
  restore: string;
}

export interface ReversalEntry extends LineCounts, Placed {
  kind: "restore" | "undo";
  /** Null for the operator. */
  agent: string | null;
  /** The number by which it can itself be undone. */
  turn: number;
  at: string;
  files: ChangedFile[];
}

export type TimelineEntry = TurnEntry | LossEntry | ReversalEntry;

export interface WaitingItem extends Placed {
  kind: "loss" | "commits" | "worktree" | "test_change" | "plan" | "run" | "issue" | "gave_up" | "breach";
  agent: string | null;
  /** One line. */
  text: string;
  /** The next step. */
  command: string;
}

export interface Activity {
  since: string;
  /** This checkout's. */
  outcome: Assessment["outcome"];
  /** What waits for the person now. Only the losses among it depend on `since`. */
  waiting: WaitingItem[];
  /** Newest first. A turn that reaches into the period is there whole. */
  timeline: TimelineEntry[];
  /** How many of the oldest changes are missing from the files and lines. */
  uncounted_changes: number;
}
