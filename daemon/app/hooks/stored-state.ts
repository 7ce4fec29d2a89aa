// What `uninstall` keeps, or would delete, in each of the repository's checkouts.
import { ignoring } from "../../../shared/errors";
import type { Loss } from "../../../shared/protocol/changes";
import type { Result } from "../../../shared/protocol/methods";
import type { StoredState } from "../../../shared/protocol/stored-state";
import type { Call } from "../../state/context/call";
import { listRepositoryWorkspaces } from "../../state/context/repository-workspaces";
import { nameLostFile, selectLosses } from "../../state/journal/losses";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import type { Database } from "../../storage/ledger/database";
import { Ledger } from "../../storage/ledger/ledger";
import { listLeftWork } from "../../workflow/changes/left-work";
import { RUN_FACTS } from "../../workflow/runs/run";

export async function listStoredState(call: Call): Promise<Result<"uninstall">> {
  const { services } = call;
  const left = (await listLeftWork(call, 0)).filter(({ is_restored }) => !is_restored);
  const withState = listRepositoryWorkspaces(services.workspace).filter(({ hasState }) => hasState);
  const stored = withState.map(({ workspace, removedMs }): StoredState => {
    const ledger = new Ledger(workspace, services.externalKey);
    const is_removed = removedMs !== undefined;
    try {
      const saved_files =
        ignoring(UNUSABLE_LEDGER, () =>
          ledger.read((db) =>
            listSavedFiles(
              db,
              left.filter(({ worktree }) => worktree?.id === workspace.id),
            ),
          ),
        ) ?? null;
      const open_runs = ignoring(UNUSABLE_LEDGER, () => ledger.state().listByPrefix(RUN_FACTS).length) ?? 0;
      return { root: workspace.root, state: workspace.stateDir, is_removed, saved_files, open_runs };
    } finally {
      ledger.close();
    }
  });
  return { stored };
}

function listSavedFiles(db: Database, left: Loss[]): string[] {
  const lost = selectLosses(db, "state = 'open' AND details ->> 'content' IS NOT NULL").map(nameLostFile);
  return [...new Set([...lost, ...left.map(({ path }) => path)])].sort();
}
