// How the files differ from what is committed. Runs in the files worker.
import { posix } from "node:path";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { groupBy } from "../../base/support/group-by";
import { memoize } from "../../base/support/memoize";
import { describeFile } from "../../storage/workspace/file-content";
import { resolveCommit } from "../../storage/workspace/git";
import { createCommittedTest, listDiff } from "../../storage/workspace/head-moves";
import { toByteString, toText } from "../../storage/workspace/names";
import { storeCommitted } from "../../storage/workspace/store-committed";
import type { Interval } from "./arrivals";
import type { Difference } from "./uncommitted";

type Repository = Pick<Interval, "root" | "store" | "disk" | "isCommitted"> & { commit: string | null };

/**
 * Lists every uncommitted file, if the `changed` ones may not tell that: at a new base, when HEAD has moved, and when a
 * nested repository has changed, since its HEAD is not followed.
 */
export function listDifferencesFromHead(
  interval: Interval,
  changed: string[],
  isNewBase: boolean,
): Difference[] | undefined {
  const { root, store, disk, earlier, head, isCommitted } = interval;
  const [from, commit] = [earlier?.commit ?? null, head?.commit ?? null];
  const top = findCheckoutTop(root);
  const findTop = memoize((folder: string) => findCheckoutTop(posix.join(root, toText(folder))));
  const isSameMerge = earlier?.incoming === head?.incoming;
  if (!isNewBase && from === commit && isSameMerge && changed.every((path) => findTop(posix.dirname(path)) === top))
    return undefined;
  const byTop = groupBy(disk, ([path]) => (isCommitted(path) ? top : findTop(posix.dirname(path))));
  const own = new Map(byTop.get(top));
  byTop.delete(top);
  const isFollowed = !isNewBase && from && commit && isSameMerge;
  const moved = isFollowed ? new Set([...listDiff(root, `${from}..${commit}`), ...changed]) : undefined;
  const nested = [...byTop].flatMap(([folder = root, files]) => {
    const prefix = toByteString(`${posix.relative(root, folder)}/`);
    const inner = resolveCommit(folder, "HEAD");
    const repository = { root: folder, store, commit: inner, isCommitted: createCommittedTest(folder, inner) };
    const within = new Map(files.map(([path, content]) => [path.slice(prefix.length), content]));
    return compareWithCommit({ ...repository, disk: within }).map((each) => ({ ...each, path: prefix + each.path }));
  });
  return [...compareWithCommit({ root, store, disk: own, isCommitted, commit }, moved), ...nested];
}

/** What is committed is given only for the `moved` files, if those are known. */
function compareWithCommit({ root, store, disk, isCommitted, commit }: Repository, moved?: Set<string>): Difference[] {
  const tracked = commit ? listDiff(root, commit) : [];
  const present = [...disk.keys()].filter((path) => !isCommitted(path));
  const deleted = tracked.filter((path) => !disk.has(path) && !describeFile(root, path));
  const committed = storeCommitted(root, store, commit, moved ? tracked.filter((path) => moved.has(path)) : tracked);
  return [...present, ...deleted].map((path) => ({
    path,
    content: disk.get(path) ?? null,
    ...((moved?.has(path) ?? true) && { committed: committed.get(path) ?? null }),
  }));
}
