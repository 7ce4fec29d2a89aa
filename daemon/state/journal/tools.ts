// What the journal does as a hooked agent's tool begins and ends. All of it happens under the ledger's write lock.

import { stateFiles } from "../../../shared/location/workspace";
import { isChangedSince } from "../../rules/claims/blame";
import { BlobStore } from "../../storage/workspace/blob-store";
import { toByteString } from "../../storage/workspace/names";
import type { Action, HookedAgent } from "../agents/agent";
import { findPresumedEnd, findWritesOnlyTime } from "../agents/background";
import { findTurnOwner } from "../agents/family";
import type { Registry } from "../agents/registry";
import { readChangeTimeMs, seemsCovered } from "./coverage";
import { recordEdit, recordOpenEdits, saveContent } from "./edits";
import { findLastRow } from "./rows";
import { settleSavedFiles } from "./saved-files";
import { findSeenContent } from "./seen";
import { isBeginning, listSuspects, needsScan } from "./suspects";

const MAX_UNSCANNED = 200;

/** Saves the files that an edit is about to change. It is too late for that in a replay. */
export function saveBeforeEdit(registry: Registry, paths: string[]): Action["contents"] {
  if (registry.isReplay) return undefined;
  recordOpenEdits(registry, paths);
  return paths.map((path) => saveContent(registry.workspace, path));
}

/** Brings an edit's starting contents up to what has been journalled since they were saved. */
export function refreshContents({ journal }: Registry, { writes, contents, startedMs }: Action): Action["contents"] {
  return contents?.map((content, at) => {
    const last = findLastRow(journal, toByteString(writes[at] as string));
    return last && last.atMs >= startedMs ? last.after : content;
  });
}

/** Journals what a tool has changed, or leaves that to the next scan. */
export function recordToolEnd(registry: Registry, agent: HookedAgent, action: Action, isReported: boolean): void {
  const { kind, mayWrite, contents, startedMs, writes, names, isScanned = false } = action;
  const { now, workspace } = registry;
  if (!mayWrite) return;
  if (action.hasSaved) settleSavedFiles(registry, agent, action);
  const isOvertaken = (path: string): boolean => readChangeTimeMs(workspace.root, toByteString(path)) >= now.wallMs + 1;
  if (contents && !(registry.isReplay && writes.some(isOvertaken))) {
    recordEdit(registry, agent, action, isReported);
    return;
  }
  const head = findTurnOwner(registry.roster, agent);
  const { session } = head;
  const cause = kind === "edit" ? ("edit" as const) : ("shell" as const);
  const toMs = Math.min(now.wallMs, findPresumedEnd(action) ?? Infinity);
  const times = { fromMs: startedMs, toMs, writesOnlyFromMs: findWritesOnlyTime(action) };
  const tool = { cause, turn: session.turn.number, ...times, isScanned, writes, names };
  session.unscanned = [...(session.unscanned ?? []), tool].slice(-MAX_UNSCANNED);
  registry.roster.save(head);
}

/** Whether the files must be scanned before this hook answers. */
export function isScanDue(registry: Registry, agent: HookedAgent): boolean {
  const occasion = { agent: agent.id, atMs: registry.now.wallMs };
  const { unscanned = [] } = findTurnOwner(registry.roster, agent).session;
  if (unscanned.some(({ toMs }) => toMs === occasion.atMs)) return true;
  const begun = agent.session.actions.find((action) => isBeginning(agent, action, occasion));
  if (!begun) return false;
  return needsScan(begun) || mayHideChange(registry, begun.writes) || hasUnseenChange(registry, begun);
}

/** Whether a file that is about to be edited is no longer as the journal saw it. That change needs its own author. */
function hasUnseenChange({ journal, workspace }: Registry, { writes, contents = [] }: Action): boolean {
  const store = new BlobStore(stateFiles(workspace).contents);
  return contents.some((content, at) => {
    const path = toByteString(writes[at] as string);
    const seen = findSeenContent(journal, store, path);
    return seen !== undefined && seen !== content && seemsCovered(workspace.root, path);
  });
}

/** Whether a command may have changed one of these files unseen. A row for the file would then cover that up. */
export function mayHideChange(registry: Registry, paths: string[]): boolean {
  const commands = listSuspects(registry, {}, []).filter(({ cause }) => cause !== "claim");
  if (commands.length === 0) return false;
  return paths.map(toByteString).some((path) => {
    const changedAtMs = readChangeTimeMs(registry.workspace.root, path);
    const isUnseen = changedAtMs >= (findLastRow(registry.journal, path)?.atMs ?? 0) + 1;
    return isUnseen && commands.some(({ fromMs }) => isChangedSince(changedAtMs, fromMs));
  });
}
