import { findObjectHome, storeFiles } from "../../storage/scratch/store-files";
import type { BlobStore } from "../../storage/workspace/blob-store";
import { type ContentRef, toHash } from "../../storage/workspace/content-ref";
import type { ManifestEntry } from "../../storage/workspace/manifests";

/** More differences than this are another branch, which is not worth copying before it is read. */
const MAX_COPIED_DIFFERENCES = 2000;

/**
 * Makes a baseline rest on git only for what is also on the disk: it copies the sealed form of each changed file, and
 * of the guards that a run has `found`. If a pin has gone, it stores the unchanged files again.
 */
export function secureSealedFiles(
  store: BlobStore,
  root: string,
  { files, found }: { files: ManifestEntry[]; found: string[] },
  working: Map<string, ContentRef>,
): void {
  if (store.pinned.isEmpty) return;
  store.pinned.attachTo(findObjectHome(root)?.gitFolder);
  const isUnchanged = ({ path, content }: ManifestEntry): boolean => working.get(path) === content;
  const guards = new Set(found);
  const changed = files.filter((file) => !isUnchanged(file)).slice(0, MAX_COPIED_DIFFERENCES);
  const wanted = [...changed, ...files.filter(({ path }) => guards.has(path))];
  store.copyPinned(wanted.map(({ content }) => toHash(content)));
  if (store.pinned.hasBrokenPin) storeFiles(store, root, files.filter(isUnchanged));
}
