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
import type { LeftFile } from "./left-files";

/** Lists the files that were left in the worktrees that were found to be gone from `sinceMs` on. */
export function listLeftWork({ services }: Call, sinceMs: number): Promise<Loss[]> {
  const live = listLivePlaces(services);
  return readEachRemoved(services, sinceMs, async (removed) =>
    toLosses(removed, await readLeftFiles(services, removed, live)),
  );
}

export function listLostCommits({ services }: Call, sinceMs: number): Promise<LostCommits[]> {
  return readEachRemoved(services, sinceMs, async ({ workspace, place: worktree }) => {
    const lost = await services.workers.run("findLeftCommits", {
      root: services.workspace.root,
      state: stateFiles(workspace),
    });
    return lost ? [{ worktree, ...lost, restore: `git branch recovered-${lost.head.slice(0, 7)} ${lost.head}` }] : [];
  });
}

export function readLeftFiles(
  services: Services,
  removed: PlacedWorkspace,
  live: PlacedWorkspace[],
): Promise<LeftFile[]> {
  const roots = [...new Set([removed, ...live].map(({ place }) => place.path))];
  return services.workers.run("findLeftFiles", {
    root: services.workspace.root,
    roots,
    state: stateFiles(removed.workspace),
  });
}

/** The oldest come first. One whose state cannot be read is left out. */
async function readEachRemoved<T>(
  services: Services,
  sinceMs: number,
  read: (removed: PlacedWorkspace) => Promise<T[]>,
): Promise<T[]> {
  const removed = listPlaces(services).filter(({ removedMs }) => removedMs !== undefined && removedMs >= sinceMs);
  const skip = (error: unknown): T[] => {
    if (!(error instanceof UserError)) throw error;
    services.log.warn({ err: error }, "removed worktree not read");
    return [];
  };
  removed.sort((a, b) => (a.removedMs ?? 0) - (b.removedMs ?? 0));
  return (await Promise.all(removed.map((each) => read(each).catch(skip)))).flat();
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
function toLosses(removed: PlacedWorkspace, files: LeftFile[]): Loss[] {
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
