// What the operator's `notify` command reads on stdin.
import type { LossNews } from "./changes";
import type { TestChange } from "./tests";

export interface TestChangeItem extends Pick<TestChange, "id" | "file" | "summary" | "agent" | "reason" | "workspace"> {
  kind: "test_change" | "upstream_question";
}

export interface ReviewItem {
  kind: "plan_review";
  id: string;
  title: string;
  revision: number;
  agent: string | null;
}

export interface LossItem extends LossNews {
  kind: "loss";
}

/** A conversation ended before its background work was audited. `changed` names the first of the files. */
export interface UnauditedItem {
  kind: "unaudited_work";
  agent: string;
  changed: string;
}

/** The full audit found what a stop's selection did not. `failed` names the first of the tests or checks. */
export interface FullAuditItem {
  kind: "full_audit";
  /** Null if no agent's change caused it. */
  agent: string | null;
  plan: string;
  failed: string;
}

export type NotificationItem = TestChangeItem | ReviewItem | LossItem | UnauditedItem | FullAuditItem;

export interface Notification {
  title: string;
  /** A line for each of the first items. */
  text: string;
  workspace: string;
  /** Losses first. */
  items: NotificationItem[];
  /** Also counts the items that were left out. */
  item_count: number;
}

/** A line for `/bin/sh`, or a program and its arguments. */
export type NotifyCommand = string | string[];

export interface NotifySeal {
  /** Null if no command is sealed. */
  command: NotifyCommand | null;
  /** The workspace's files that it names, whose content is sealed with it. */
  scripts: string[];
}
