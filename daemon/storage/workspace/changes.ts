// How two trees differ, as a list that the blob store holds.

import { UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { BlobStore } from "./blob-store";
import { type ContentRef, type Hash, toHash } from "./content-ref";
import { listDifferingPaths, toContentMap } from "./manifests";

/** Stored as JSON. The path is a byte string, and null is no file. */
export interface Change {
  path: string;
  before: ContentRef | null;
  after: ContentRef | null;
}

export function putChanges(store: BlobStore, changes: Change[]): string {
  return store.put(JSON.stringify(changes), true);
}

export function readChanges(store: BlobStore, hash: string | undefined): Change[] {
  return hash === undefined ? [] : JSON.parse(readBlob(store, hash, "a checkpoint").toString());
}

/** Stores, as a checkpoint, how two trees of the workspace's own blob store differ. */
export function storeChangesBetween(request: { contents: string; store: string; from: string; to: string }): string {
  const [contents, store] = [new BlobStore(request.contents), new BlobStore(request.store)];
  const [from, to] = [contents.readManifest(request.from), contents.readManifest(request.to)];
  const [before, after] = [toContentMap(from), toContentMap(to)];
  const changes = listDifferingPaths(from, to).map((path) => ({
    path,
    before: before.get(path) ?? null,
    after: after.get(path) ?? null,
  }));
  const hashes = changes.flatMap((change) => [change.before ?? [], change.after ?? []].flat()).map(toHash);
  contents.copyPinned(hashes);
  for (const hash of hashes) store.linkFrom(contents, hash);
  return putChanges(store, changes);
}

export function readBlob(store: BlobStore, hash: Hash, what: string): Buffer {
  const bytes = store.find(hash);
  if (bytes) return bytes;
  const message = `the kept copy of ${what} is missing or was altered, or the file had over ${LIMITS.keptFileBytes} bytes`;
  throw new UserError("contents_lost", message, "Cancel the plan, and start another.");
}

declare module "../../base/workers/workers" {
  interface Tasks {
    storeChangesBetween: typeof storeChangesBetween;
  }
}
