// What `uninstall` keeps, or would delete, in each of the repository's checkouts.
import { ignoring } from "../../../shared/errors";
import type { Result } from "../../../shared/protocol/methods";
import type { StoredState } from "../../../shared/protocol/stored-state";
import type { Call } from "../../state/context/call";
import { listRepositoryWorkspaces } from "../../state/context/repository-workspaces";
import { nameLostFile, selectLosses } from "../../state/journal/losses";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import type { Database } from "../../storage/ledger/database";
import { Ledger } from "../../storage/ledger/ledger";
import { toText } from "../../storage/workspace/names";
import { RUN_FACTS } from "../../workflow/runs/run";

export function listStoredState({ services }: Call): Result<"uninstall"> {
  const withState = listRepositoryWorkspaces(services.workspace).filter(({ hasState }) => hasState);
  const stored = withState.map(({ workspace, removedMs }): StoredState => {
    const ledger = new Ledger(workspace, services.externalKey);
    const is_removed = removedMs !== undefined;
    try {
      const saved_files = ignoring(UNUSABLE_LEDGER, () => ledger.read((db) => listSavedFiles(db, is_removed))) ?? null;
      const open_runs = ignoring(UNUSABLE_LEDGER, () => ledger.state().listByPrefix(RUN_FACTS).length) ?? 0;
      return { root: workspace.root, state: workspace.stateDir, is_removed, saved_files, open_runs };
    } finally {
      ledger.close();
    }
  });
  return { stored };
}

/** A removed worktree took its uncommitted files with it. */
function listSavedFiles(db: Database, isRemoved: boolean): string[] {
  const lost = selectLosses(db, "state = 'open' AND details ->> 'content' IS NOT NULL").map(nameLostFile);
  const rows = isRemoved ? db.all<{ path: string }>("SELECT path FROM uncommitted WHERE content IS NOT NULL") : [];
  return [...new Set([...lost, ...rows.map(({ path }) => toText(path))])].sort();
}
