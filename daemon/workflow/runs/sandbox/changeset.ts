// A checkpoint is a sandbox's changes since it was made. It does not rest on git, with which an actor may do anything.

import { UserError } from "../../../../shared/errors";
import { LIMITS } from "../../../../shared/limits";
import { applyEdits, loadEdits } from "../../../storage/scratch/edits";
import { findObjectHome, storeFiles } from "../../../storage/scratch/store-files";
import { BlobStore } from "../../../storage/workspace/blob-store";
import { type Change, putChanges, readChanges } from "../../../storage/workspace/changes";
import { type ContentRef, toHash } from "../../../storage/workspace/content-ref";
import { Disk } from "../../../storage/workspace/disk";
import {
  type ScanPlace,
  scanFiles,
  scanWithGitIds,
  withScanErrorsExplained,
} from "../../../storage/workspace/fingerprint";
import { listDifferingPaths, type ManifestEntry, toContentMap } from "../../../storage/workspace/manifests";
import { toSystemPath, toText } from "../../../storage/workspace/names";

export interface CheckpointRequest extends ScanPlace {
  /** The manifest of the sandbox as it was made, in the sandbox's own store. */
  base: string;
}

/** Stores the sandbox's files as they are at the start, and returns their manifest. */
export function storeSandboxBase(place: ScanPlace): string {
  const store = new BlobStore(place.files.contents);
  return withScanErrorsExplained(() => {
    const files = scanWithGitIds(place, findObjectHome(place.root)?.gitHash);
    return store.putManifest(storeFiles(store, place.root, files));
  });
}

/** Stores the sandbox's changes with their contents, and returns their hash and their number. */
export function takeCheckpoint(request: CheckpointRequest): { checkpoint: string; changes: number } {
  const { root, files } = request;
  const [own, store] = [new BlobStore(files.contents), new BlobStore(files.changes)];
  const base = own.readManifest(request.base);
  const now = scanSandbox(request, base);
  const [before, after] = [toContentMap(base), toContentMap(now)];
  const paths = listDifferingPaths(base, now);
  own.copyPinned(paths.flatMap((path) => before.get(path) ?? []).map(toHash));
  const changes = paths.map((path): Change => {
    const earlier = before.get(path) ?? null;
    if (earlier) store.linkFrom(own, toHash(earlier));
    return { path, before: earlier, after: after.has(path) ? storeChangedFile(store, root, path) : null };
  });
  return { checkpoint: putChanges(store, changes), changes: changes.length };
}

/** Restores the sandbox's files to a checkpoint, or to the start if none is given. */
export function restoreCheckpoint(request: CheckpointRequest & { checkpoint: string | undefined }): void {
  const { root, files, checkpoint } = request;
  const own = new BlobStore(files.contents);
  const base = own.readManifest(request.base);
  const wanted = toContentMap(base);
  const store = new BlobStore(files.changes);
  for (const { path, after } of readChanges(store, checkpoint)) {
    if (after) own.linkFrom(store, toHash(after));
    if (after) wanted.set(path, after);
    else wanted.delete(path);
  }
  const target = [...wanted].map(([path, content]) => ({ path, content }));
  // Putting a .gitignore back may bring further files to light.
  for (let round = 0; round < 2; round++) {
    const edits = listDifferingPaths(target, scanSandbox(request, target)).map((path) => ({
      path,
      content: wanted.get(path) ?? null,
    }));
    applyEdits(root, loadEdits(own, edits));
  }
}

export function storeChangedFile(store: BlobStore, root: string, path: string): ContentRef {
  const content = store.putFile(toSystemPath(root, path), undefined, true);
  if (content) return content;
  const message = `${toText(path)} cannot be read, or has over ${LIMITS.keptFileBytes} bytes`;
  throw new UserError("limit_exceeded", message, `Remove it from ${root}, or add it to .gitignore there.`);
}

/** Scans the sandbox, and the `known` files too. One that was only added to .gitignore must not pass for deleted. */
function scanSandbox(place: ScanPlace, known: ManifestEntry[]): ManifestEntry[] {
  const listed = withScanErrorsExplained(() => scanFiles(place, () => true));
  const paths = new Set(listed.map(({ path }) => path));
  const disk = new Disk(place.root);
  const hidden = known.flatMap(({ path }) => {
    const content = !paths.has(path) && disk.hashContent(path);
    return content ? { path, content } : [];
  });
  return [...listed, ...hidden];
}
