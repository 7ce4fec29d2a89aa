// Runs in the copies worker.
import { parseManifest } from "../workspace/manifests";
import type { Kept } from "./kept";
import { ContentStore } from "./store";

export function pruneContents({ folder, kept, beforeMs }: { folder: string; kept: Kept; beforeMs: number }): void {
  const store = new ContentStore(folder);
  store.prune(hashesOf(store, kept), beforeMs);
}

/** Gives another workspace its own hold on these contents. */
export function shareContents({ from, to, kept }: { from: string; to: string; kept: Kept }): void {
  const [source, target] = [new ContentStore(from), new ContentStore(to)];
  for (const hash of hashesOf(source, kept)) target.linkFrom(source, hash);
}

function hashesOf(store: ContentStore, { manifests, others }: Kept): Set<string> {
  const files = manifests.flatMap((hash) => parseManifest(store.find(hash)?.toString() ?? ""));
  return new Set([...manifests, ...others, ...files.map(({ content }) => content.slice(1))]);
}
