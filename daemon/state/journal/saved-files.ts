// Ignored files, and those of other worktrees, are not in the journal. So they are saved before a command that would
// discard them, and count as lost if it does.
import type { ContentRef } from "../../storage/workspace/content-ref";
import { describeFile } from "../../storage/workspace/file-content";
import type { Action, HookedAgent } from "../agents/agent";
import type { Registry } from "../agents/registry";
import { type Loss, selectLosses, storeLoss } from "./losses";
import { reportLosses } from "./report-losses";
import { toAuthorship } from "./suspects";

export type SavedFile = Pick<Loss, "path" | "root" | "owner" | "mode" | "isIgnored"> & { content: ContentRef };

export function noteSavedFiles(registry: Registry, agent: HookedAgent, action: Action, files: SavedFile[]): void {
  const by = toAuthorship(registry, agent).agent;
  const loss = { state: "expected", atMs: registry.now.wallMs, by, replacement: null, committed: null } as const;
  for (const file of files)
    storeLoss(registry.journal.db, { ...loss, ...file, isQuiet: file.owner === by, action: nameAction(agent, action) });
  action.hasSaved = files.length > 0;
  registry.roster.save(agent);
}

/** Turns the files that the command has changed into losses, and forgets the others. */
export function settleSavedFiles(registry: Registry, agent: HookedAgent, action: Action): void {
  const { db } = registry.journal;
  const saved = selectLosses(db, "state = 'expected' AND details ->> 'action' = ?", nameAction(agent, action));
  const losses = saved.flatMap(({ id, action: _, ...loss }) => {
    db.run("DELETE FROM losses WHERE id = ?", id);
    const replacement = describeFile(loss.root ?? registry.workspace.root, loss.path) ?? null;
    return replacement === loss.content
      ? []
      : storeLoss(db, { ...loss, state: "open", atMs: registry.now.wallMs, replacement });
  });
  reportLosses(registry, losses);
}

/** For a command that never ran. */
export function forgetSavedFiles({ journal }: Registry, agent: HookedAgent, action: Action): void {
  if (action.hasSaved)
    journal.db.run(
      "DELETE FROM losses WHERE state = 'expected' AND details ->> 'action' = ?",
      nameAction(agent, action),
    );
}

function nameAction({ id }: HookedAgent, { key }: Action): string {
  return `${id} ${key}`;
}
