// The work that was left in removed worktrees, as losses.
import { resolve } from "node:path";
import { UserError } from "../../../shared/errors";
import { stateFiles } from "../../../shared/location/workspace";
import type { Loss, LostCommits } from "../../../shared/protocol/changes";
import { quoteCommand } from "../../../shared/text";
import { readJsonCache } from "../../base/support/files";
import type { Call } from "../../state/context/call";
import { listLivePlaces, listPlaces, type PlacedWorkspace } from "../../state/context/places";
import type { Services } from "../../state/context/services";
import { toText } from "../../storage/workspace/names";
import type { Leavings } from "./left-files";

export interface LeftWork {
  losses: Loss[];
  commits: LostCommits[];
}

/** Lists what was left in the worktrees that were found to be gone from `sinceMs` on, the oldest first. */
export async function listLeftWork({ services }: Call, sinceMs: number): Promise<LeftWork> {
  const removed = listPlaces(services).filter(({ removedMs = -1 }) => removedMs >= sinceMs);
  const left: LeftWork = { losses: [], commits: [] };
  for (const each of removed.sort((a, b) => (a.removedMs ?? 0) - (b.removedMs ?? 0))) {
    const leavings = await readLeavings(services, each).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      services.log.warn({ err: error, worktree: each.place.path }, "worktree not read");
    });
    if (!leavings) continue;
    left.losses.push(...toLosses(each, leavings));
    const { head, lostCommits: count } = leavings;
    const restore = `git branch recovered-${head?.slice(0, 7)} ${head}`;
    if (head && count > 0) left.commits.push({ worktree: each.place, head, count, restore });
  }
  return left;
}

export function readLeavings(services: Services, { workspace }: PlacedWorkspace): Promise<Leavings> {
  const roots = [...new Set([workspace.root, ...listLivePlaces(services).map(({ place }) => place.path)])];
  return services.workers.run("findLeavings", { root: services.workspace.root, roots, state: stateFiles(workspace) });
}

/** Returns the files of a removed worktree that have been restored, as byte strings. */
export function readRestoredPaths({ workspace }: PlacedWorkspace): string[] {
  return readJsonCache<string[]>(stateFiles(workspace).restored) ?? [];
}

/**
 * Joins a checkout's own losses with the left work. An agent that removes a worktree has its files saved first, so
 * these are in both lists, and only the first knows who did it.
 */
export function joinLosses(own: Loss[], left: Loss[]): Loss[] {
  const locate = ({ worktree, path }: Loss): string => resolve(worktree?.path ?? "/", path);
  const leftFiles = new Set(left.map(locate));
  const isDouble = (loss: Loss): boolean => loss.path.startsWith("/") && !loss.is_restored && leftFiles.has(loss.path);
  const removers = new Map(own.filter(isDouble).map(({ path, by }) => [path, by]));
  return [
    ...own.filter((loss) => !isDouble(loss)),
    ...left.map((loss) => ({ ...loss, by: removers.get(locate(loss)) ?? null })),
  ];
}

/** A file of which a checkout has a copy is not lost, so it is listed only once it has been restored. */
function toLosses(removed: PlacedWorkspace, { files }: Leavings): Loss[] {
  const { place, removedMs = 0 } = removed;
  const restored = new Set(readRestoredPaths(removed));
  return files
    .filter(({ path, isCopied }) => !isCopied || restored.has(path))
    .map(({ path, owners }) => ({
      path: toText(path),
      agent: owners.at(-1) || null,
      by: null,
      at: new Date(removedMs).toISOString(),
      is_ignored: false,
      is_quiet: false,
      is_restored: restored.has(path),
      restore: quoteCommand(["plan-auditor", "changes", "restore", "--worktree", place.id]),
      worktree: place,
      was_left: true,
    }));
}
