// Carries out a restore or an undo: whole, or not at all if any file is in conflict.
import { UserError } from "../../../shared/errors";
import { identifyProcess, isAlive } from "../../../shared/processes";
import type { Reversal } from "../../../shared/protocol/changes";
import { capped, plural } from "../../../shared/text";
import { sha256 } from "../../base/support/digest";
import { withRegistry } from "../../state/agents/registry";
import { isRemovedWorktree } from "../../state/context/repository-workspaces";
import type { Services } from "../../state/context/services";
import { type PendingReversal, readPendingReversal, writePendingReversal } from "../../state/journal/reversal";
import { updateJournal } from "../../state/journal/settle";
import type { Database } from "../../storage/ledger/database";
import type { Goal } from "./plan-writes";
import { recordReversal } from "./record-reversal";
import type { Written } from "./write-files";

export interface ReversalRequest extends Pick<PendingReversal, "cause" | "agent" | "losses" | "authors"> {
  goals: Goal[];
  /** What to do about a conflict. */
  hint: string;
  dry_run?: boolean | undefined;
  expected?: string | undefined;
}

/** The reversals that this process is writing, by their numbers. */
const writing = new Set<number>();

/** Finishes a reversal that was cut short, and journals whatever has changed. */
export async function catchUpJournal(services: Services): Promise<void> {
  if (isRemovedWorktree(services.workspace)) return;
  await finishInterruptedReversal(services);
  await updateJournal(services, {});
}

export async function reverseChanges(services: Services, request: ReversalRequest): Promise<Reversal> {
  const { goals, hint, dry_run, expected, ...about } = request;
  const place = { root: services.workspace.root, store: services.ledger.files.contents };
  const { writes, files, conflicts } = await services.workers.run("planWrites", { ...place, goals });
  if (conflicts.length > 0) {
    const message = `nothing was changed, since the ${about.cause} is in conflict with later work in ${plural(conflicts.length, "file")}`;
    throw new UserError("merge_conflict", message, hint, conflicts);
  }
  const preview = sha256(JSON.stringify(writes));
  if (expected !== undefined && expected !== preview)
    throw new UserError(
      "changed_meanwhile",
      "the files have changed since you were asked, so nothing was written",
      "Try again.",
    );
  if (dry_run || writes.length === 0) return { files, preview, undo: null };
  const reversal = await withRegistry(services, ({ journal: { db }, now }) => {
    if (readPendingReversal(db))
      throw new UserError(
        "changed_meanwhile",
        "another restore or undo is being written",
        "Try again when it is done.",
      );
    const last = db.get<{ turn: number | null }>("SELECT max(turn) AS turn FROM journal WHERE agent = ?", about.agent);
    const turn = Math.max(now.wallMs, (last?.turn ?? 0) + 1);
    return takeOn(db, { ...about, turn, writes });
  });
  const undo = `plan-auditor changes undo --turn ${reversal.turn}`;
  const { missed, problem } = await writeAndRecord(services, reversal);
  if (problem === undefined) return { files, preview, undo };
  const message = `only part of the ${about.cause} was written: ${problem}`;
  throw new UserError(
    "changed_meanwhile",
    message,
    `Mend that and run it again, or take it back: ${undo}`,
    capped(missed),
  );
}

/** Writes the rest of a reversal whose process was killed. A file that was edited since stays as it is. */
export async function finishInterruptedReversal(services: Services): Promise<void> {
  const isInterrupted = (found: PendingReversal | undefined): found is PendingReversal =>
    found !== undefined && (found.process.pid === process.pid ? !writing.has(found.turn) : !isAlive(found.process));
  if (!isInterrupted(services.ledger.read(readPendingReversal))) return;
  const reversal = await services.ledger.write((writer) => {
    const found = readPendingReversal(writer.db);
    return isInterrupted(found) ? takeOn(writer.db, found) : undefined;
  });
  if (reversal) await writeAndRecord(services, reversal);
}

/** Puts the reversal on record as this process's. */
function takeOn(db: Database, reversal: Omit<PendingReversal, "process">): PendingReversal {
  const own = { ...reversal, process: identifyProcess(process.pid) };
  writePendingReversal(db, own);
  writing.add(own.turn);
  return own;
}

async function writeAndRecord(services: Services, reversal: PendingReversal): Promise<Written> {
  try {
    const place = { root: services.workspace.root, store: services.ledger.files.contents };
    const written = await services.workers.run("writeReversal", { ...place, writes: reversal.writes });
    // The scan knows the pending writes, and journals them as the reversal's.
    await updateJournal(services, {});
    await withRegistry(services, (registry) => recordReversal(registry, reversal, written));
    return written;
  } finally {
    writing.delete(reversal.turn);
  }
}
