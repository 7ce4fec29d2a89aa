// Runs in the copies worker.

import { BlobStore } from "./blob-store";
import { toHash } from "./content-ref";
import { parseManifest } from "./manifests";

/** Hashes in the blob store. A manifest also stands for the files that it lists. */
export interface BlobRefs {
  manifests: string[];
  others: string[];
}

/** Links these blobs into another workspace's blob store. */
export function shareBlobs({ from, to, blobs }: { from: string; to: string; blobs: BlobRefs }): void {
  const [source, target] = [new BlobStore(from), new BlobStore(to)];
  // A manifest is linked after its files, so one that is there has them all.
  const manifests = blobs.manifests.filter((hash) => !target.find(hash));
  if (manifests.length > 0) target.pinned.linkFrom(source.pinned);
  const copied = manifests.length > 0 ? source.listHashes() : new Set();
  const files = [...collectBlobHashes(source, { manifests, others: [] })].filter((hash) => copied.has(hash));
  for (const hash of [...blobs.others, ...files.reverse()]) target.linkFrom(source, hash);
}

export function collectBlobHashes(store: BlobStore, { manifests, others }: BlobRefs): Set<string> {
  const files = manifests.flatMap((hash) => parseManifest(store.find(hash)?.toString() ?? ""));
  return new Set([...manifests, ...others, ...files.map(({ content }) => toHash(content))]);
}

declare module "../../base/workers/workers" {
  interface Tasks {
    shareBlobs: typeof shareBlobs;
  }
}
