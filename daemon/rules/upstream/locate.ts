// Where upstream stands against the checkout, and which of its changes are held now. Runs in the files worker.

import { findGitFolders } from "../../../shared/location/checkouts";
import { BlobStore } from "../../storage/workspace/blob-store";
import { toHash } from "../../storage/workspace/content-ref";
import { resolveCommit } from "../../storage/workspace/git";
import { askHistory, dropRepeats, type HeldChange, readBatch, storeBatch, storeChanges } from "./held";
import { traceMerge } from "./merges";
import { listConfirmed, Remotes, readConfigText } from "./source";
import { type Detour, type Doings, judgeWatch, type Watch } from "./watch";

export interface LocateRequest {
  root: string;
  /** The blob stores of the repository's ledger and of the workspace's. */
  shared: string;
  own: string;
  ref: string;
  tip: string;
  recorded: Doings;
  /** Of the commands that have not ended. */
  watches: Watch[];
}

export interface Location {
  fork: string | null;
  held: HeldChange[];
  /** The recorded merges that have arrived, by their ids, and what they hold for good. */
  settled: { id: string; batch: Doings["batches"][number] }[];
  isDetourOver: boolean;
}

/** Returns undefined if the tip is no commit. */
export function locateUpstream({
  root,
  shared,
  own,
  ref,
  tip,
  recorded,
  watches,
}: LocateRequest): Location | undefined {
  const fork = askHistory(root, "merge-base", "HEAD", tip);
  if (!fork && !resolveCommit(root, tip)) return undefined;
  const store = new BlobStore(shared);
  const all = [
    recorded,
    ...watches.map((watch) => judgeWatch({ root, contents: shared, watch, detours: recorded.detours })),
  ];
  const isOfRef = (each: { ref: string }): boolean => each.ref === ref;
  const merges = all
    .flatMap((doings) => doings.merges.filter(isOfRef))
    .map((merge) => ({ id: merge.id, ...traceMerge(root, store, merge, tip) }));
  const detour = all.flatMap((doings) => doings.detours).find(isOfRef);
  const isDetourOver = detour !== undefined && isBackOnCourse(root, detour, tip);
  const held = dropRepeats([
    ...all.flatMap((doings) => doings.batches.filter(isOfRef)).flatMap((batch) => readBatch(store, batch)),
    ...merges.flatMap(({ changes }) => changes),
    ...(detour && !isDetourOver
      ? storeChanges(store, { folder: root, from: detour.since, to: tip }, detour.agent)
      : []),
  ]);
  const target = new BlobStore(own);
  for (const content of own === shared ? [] : new Set(held.flatMap(({ before, after }) => [before, after])))
    if (content) target.linkFrom(store, toHash(content));
  const settled = merges
    .filter(({ id, isSettled }) => isSettled && recorded.merges.some((merge) => merge.id === id))
    .map(({ id, changes }) => ({ id, batch: { ref, ...storeBatch(store, changes) } }));
  return { fork, held, settled, isDetourOver };
}

/** Whether the ref is fetched from where it was, and has been since. */
function isBackOnCourse(root: string, { ref, since, sources }: Detour, tip: string): boolean {
  const folders = findGitFolders(root);
  const remotes = folders && new Remotes(root, readConfigText(folders));
  if (!folders || remotes?.describeSources(ref) !== sources) return false;
  return tip === since || listConfirmed(root, folders, remotes.listSources(ref)).includes(tip);
}

declare module "../../base/workers/workers" {
  interface Tasks {
    locateUpstream: typeof locateUpstream;
  }
}
