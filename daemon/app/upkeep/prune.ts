import { statSync, utimesSync, writeFileSync } from "node:fs";
import type { Services } from "../../state/context/services";
import { listJournalBlobs, pruneJournal } from "../../state/journal/retention";
import { listBlobsOfFacts } from "../../state/plans/blob-refs";
import { readRepository } from "../../state/plans/protected-forms";
import { locateCopyPool } from "../../storage/scratch/surroundings";
import { pruneRemovedWorktrees } from "./prune-worktrees";

const DAY_MS = 86_400_000;

/** Removes what nothing has needed for a day. It does so at most once a day. */
export async function pruneWhenDue(services: Services): Promise<void> {
  const { ledger, workers, workspace } = services;
  const { files } = ledger;
  const prunedMs = statSync(files.pruned, { throwIfNoEntry: false })?.mtimeMs;
  // A clock that was set back must not put it off for as long.
  if (prunedMs !== undefined && Math.abs(Date.now() - prunedMs) < DAY_MS) return;
  writeFileSync(files.pruned, "", { mode: 0o600 });
  utimesSync(files.pruned, new Date(), new Date());
  if (prunedMs === undefined) return;
  // After a jump ahead, or a long sleep, even what a call in progress has just written is a day old.
  const beforeMs = Math.min(Date.now() - DAY_MS, prunedMs + 1);
  const needs = await ledger.write(({ state, db }) => {
    // The last round's time is used, so that one jump of the clock cannot age every change at once.
    pruneJournal(db, Math.min(Date.now(), prunedMs));
    const [facts, journal] = [listBlobsOfFacts(state, readRepository(services, state)), listJournalBlobs(db)];
    const manifests = [...facts.manifests, ...journal.manifests];
    const others = [...facts.others, ...journal.others];
    return { blobs: { manifests, others }, facts: state.listByPrefix("") };
  });
  await workers.run("pruneBlobs", { root: workspace.root, files, ...needs, beforeMs });
  pruneRemovedWorktrees(workspace, Math.min(Date.now(), prunedMs));
  await workers.run("pruneCopies", { pool: locateCopyPool(workspace) });
}
