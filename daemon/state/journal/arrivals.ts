// Tells the content that arrived with a move of HEAD from what was written beside it. Runs in the files worker.
import type { BlobStore } from "../../storage/workspace/blob-store";
import type { ContentRef } from "../../storage/workspace/content-ref";
import {
  dropsCommits,
  type HeadMark,
  type HeadMove,
  listDiff,
  listHeadMoves,
  listMovedPaths,
} from "../../storage/workspace/head-moves";
import { mergeFile } from "../../storage/workspace/merge";
import { storeCommitted } from "../../storage/workspace/store-committed";

export type Tree = Map<string, ContentRef>;

export interface Step {
  path: string;
  before: ContentRef | null;
  after: ContentRef | null;
  hasArrived: boolean;
  /** A commit on the way took the file in, or a reset took its commits off every branch. */
  fate?: "committed" | "dropped" | undefined;
  /** The agent that wrote it in another checkout, from where a merge has brought it. */
  author?: string | undefined;
}

/** The files and git at two scans. */
export interface Interval {
  root: string;
  store: BlobStore;
  seen: Tree;
  disk: Tree;
  earlier: HeadMark | null;
  head: HeadMark | null;
  isCommitted(path: string): boolean;
}

type TracedMove = HeadMove & { paths: Set<string> };

/** Returns the steps by which each of the `changed` files, and any that was committed and left behind, came to be. */
export function traceChanges(interval: Interval, changed: string[]): Step[] {
  const { root, seen, disk, earlier, head } = interval;
  const moves = (head ? listHeadMoves(root, earlier, head) : []).map((move) => ({
    ...move,
    paths: new Set(listMovedPaths(root, move)),
  }));
  const isMoved = (path: string, own: boolean): boolean =>
    moves.some(({ isOwn, paths }) => isOwn === own && paths.has(path));
  const isAsCommitted = (path: string): boolean => !disk.has(path) || interval.isCommitted(path);
  const { begun, ended } = listIncoming(interval);
  const leftBehind = moves.flatMap(({ isOwn, paths }) =>
    isOwn ? [...paths].filter((path) => isMoved(path, false)) : [],
  );

  const steps: Step[] = [];
  const mixed: string[] = [];
  for (const path of new Set([...changed, ...leftBehind])) {
    const [isOwn, isForeign] = [isMoved(path, true), isMoved(path, false)];
    const hasArrived = !isOwn && (begun.has(path) || ((isForeign || ended.has(path)) && isAsCommitted(path)));
    if (isForeign && !hasArrived) mixed.push(path);
    else steps.push({ path, before: seen.get(path) ?? null, after: disk.get(path) ?? null, hasArrived });
  }
  const dropping = moves.filter((move) => dropsCommits(root, move));
  const toFate = ({ path, after, hasArrived }: Step): Step["fate"] => {
    const isFinal = hasArrived && after === (disk.get(path) ?? null);
    const isDropped = isFinal && dropping.some(({ paths }) => paths.has(path)) && isAsCommitted(path);
    return isDropped ? "dropped" : isMoved(path, true) ? "committed" : undefined;
  };
  return [...steps, ...followMoves(interval, moves, mixed)].map((step) => ({ ...step, fate: toFate(step) }));
}

/** Lists the files of a merge or a rebase that has stopped at a conflict since the last scan, or has ceased to. */
function listIncoming({ root, earlier, head }: Interval): Record<"begun" | "ended", Set<string>> {
  const list = (mark: HeadMark | null): Set<string> =>
    new Set(mark?.incoming && earlier?.incoming !== head?.incoming ? listDiff(root, mark.incoming) : []);
  return { begun: list(head), ended: list(earlier) };
}

/** Takes each file through the moves. Whatever then differs from the disk was written by hand. */
function followMoves({ root, store, seen, disk, earlier }: Interval, moves: TracedMove[], paths: string[]): Step[] {
  const steps: Step[] = [];
  const current = new Map(paths.map((path) => [path, seen.get(path) ?? null]));
  const advance = (path: string, after: ContentRef | null, hasArrived: boolean): void => {
    const before = current.get(path) ?? null;
    if (before !== after) steps.push({ path, before, after, hasArrived });
    current.set(path, after);
  };
  let from = storeCommitted(root, store, earlier?.commit ?? null, paths);
  for (const move of moves) {
    const to = storeCommitted(root, store, move.to, paths);
    for (const path of paths.filter((each) => move.paths.has(each))) {
      const theirs = to.get(path) ?? null;
      // Uncommitted changes may have been carried along, as a stash does.
      const isCarried = !move.isOwn && theirs !== (disk.get(path) ?? null);
      const merge =
        isCarried && mergeFile(store, { ours: current.get(path) ?? null, base: from.get(path) ?? null, theirs });
      advance(path, merge && !merge.conflict ? merge.merged : theirs, !move.isOwn);
    }
    from = to;
  }
  for (const path of paths) advance(path, disk.get(path) ?? null, false);
  return steps;
}
