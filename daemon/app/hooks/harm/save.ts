import { setImmediate as nextTurn } from "node:timers/promises";
import { findAnsweringAgent } from "../../../state/agents/family";
import { withRegistry } from "../../../state/agents/registry";
import { PERSON } from "../../../state/journal/ownership";
import { noteSavedFiles, type SavedFile } from "../../../state/journal/saved-files";
import { BlobStore } from "../../../storage/workspace/blob-store";
import { isPlainFile } from "../../../storage/workspace/lean-stats";
import { toSystemPath } from "../../../storage/workspace/names";
import { findCaller, type Hook } from "../hook";
import type { TouchedFile } from "./stakes";

/** Saves files that the journal does not cover, before the command that `key` names. */
export async function saveFiles(hook: Hook, key: string, files: TouchedFile[]): Promise<void> {
  const { services } = hook;
  const store = new BlobStore(services.ledger.files.contents);
  const saved: (TouchedFile & Pick<SavedFile, "content">)[] = [];
  for (const file of files) {
    const content = store.putFile(toSystemPath(file.root, file.path));
    if (content) saved.push({ ...file, content });
    await nextTurn();
  }
  await withRegistry(services, (registry) => {
    const agent = findCaller(registry, hook);
    const action = agent?.session.actions.findLast((open) => open.key === key);
    if (!agent || !action) return;
    const head = findAnsweringAgent(registry.roster, agent);
    const sinceMs = (head.session ?? agent.session).turn.firstCommandMs ?? action.startedMs;
    const toSaved = ({
      root,
      path,
      content,
      kind,
      owners,
      stats,
      isHeldByCaller,
    }: (typeof saved)[number]): SavedFile => {
      // Nothing says whose an ignored file is. One that was written during this turn's work is likely the agent's own.
      const isOwn = kind === "ignored" ? isHeldByCaller || (stats?.mtimeMs ?? 0) >= sinceMs : owners.length === 0;
      const mode = stats && isPlainFile(stats) ? stats.mode & 0o777 : null;
      const owner = isOwn ? head.id : (owners[0]?.id ?? PERSON);
      return {
        path,
        root: root === services.workspace.root ? undefined : root,
        content,
        owner,
        mode,
        isIgnored: kind === "ignored",
      };
    };
    noteSavedFiles(registry, agent, action, saved.map(toSaved));
  });
}
