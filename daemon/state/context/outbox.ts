// What the person has yet to be told. An entry is written in the commit of its record, so no kill can part the two.
// Entries are notes of no plan, and their shapes are stored.
import type { ProcessId } from "../../../shared/processes";
import type { LossNews } from "../../../shared/protocol/changes";
import type { FullAuditItem, NotifyCommand, UnauditedItem } from "../../../shared/protocol/notify";
import { parseJsonColumn } from "../../storage/ledger/damage";
import type { Database } from "../../storage/ledger/database";
import type { LedgerRecord } from "../../storage/ledger/record";
import type { Fact, LedgerState } from "../../storage/ledger/state";

const ENTRY = "notification";
const NOTIFIER = "notifier";

/** What waits for a decision is named by its fact, and is read as it stands when it is sent. */
export type News =
  | { kind: "test_change" | "plan_review"; fact: string }
  | { kind: "loss"; loss: LossNews }
  | UnauditedItem
  | FullAuditItem;

export interface OutboxEntry {
  row: number;
  news: News;
  isForDesktop: boolean;
}

export interface Notifier extends ProcessId {
  /** When it was started, or last took entries. */
  seenMs: number;
}

/** A file that the command names. A null hash says that it must not exist. */
export interface PinnedScript {
  path: string;
  sha256: string | null;
}

export interface SealedCommand {
  command: NotifyCommand;
  scripts: PinnedScript[];
  /** The linked worktree that it was sealed in. Null for the main checkout, which may move. */
  worktree: string | null;
}

/** Both belong to the repository: see `Services.repository`. */
export const NOTIFY_FACT: Fact<SealedCommand> = "notify/command";
export const NOTIFY_FAILURE_FACT: Fact<{ problem: string }> = "notify/failure";

/** Returns what the person should hear of this record. `before` is the state without it. */
export function findNews({ type, data, sets }: LedgerRecord, before: LedgerState): News | undefined {
  if (type === "changes.lost") return { kind: "loss", loss: data as LossNews };
  if (type === "agent.unaudited") return { ...(data as UnauditedItem), kind: "unaudited_work" };
  if (type === "selection.missed") return { ...(data as FullAuditItem), kind: "full_audit" };
  if (sets === undefined) return undefined;
  const earlier = before.get<{ status: string }>(sets)?.data;
  if (type === "tests.changed" && !earlier) return { kind: "test_change", fact: sets };
  if (type === "review.submitted" && earlier?.status !== "proposed") return { kind: "plan_review", fact: sets };
  return undefined;
}

export function addToOutbox(db: Database, entry: Omit<OutboxEntry, "row">): void {
  addNote(db, ENTRY, entry);
}

/** Oldest first. */
export function readOutbox(db: Database): OutboxEntry[] {
  return listNotes<OutboxEntry>(db, ENTRY);
}

export function countOutbox(db: Database): number {
  return db.get<{ count: number }>("SELECT count(*) AS count FROM plan_notes WHERE kind = ?", ENTRY)?.count ?? 0;
}

export function clearOutbox(db: Database, throughRow: number): void {
  db.run("DELETE FROM plan_notes WHERE kind = ? AND id <= ?", ENTRY, throughRow);
}

/** Returns the one process that may empty the outbox. It may have died. */
export function readNotifier(db: Database): Notifier | undefined {
  return listNotes<Notifier>(db, NOTIFIER)[0];
}

export function putNotifier(db: Database, notifier: ProcessId | undefined): void {
  db.run("DELETE FROM plan_notes WHERE kind = ?", NOTIFIER);
  if (notifier) addNote(db, NOTIFIER, { ...notifier, seenMs: Date.now() });
}

function addNote(db: Database, kind: string, details: object): void {
  db.run("INSERT INTO plan_notes (kind, plan, details) VALUES (?, '', ?)", kind, JSON.stringify(details));
}

function listNotes<Details>(db: Database, kind: string): (Details & { row: number })[] {
  return db
    .all<{ id: number; details: string }>("SELECT id, details FROM plan_notes WHERE kind = ? ORDER BY id", kind)
    .map(({ id, details }) => ({ ...parseJsonColumn<Details>(details), row: id }));
}
