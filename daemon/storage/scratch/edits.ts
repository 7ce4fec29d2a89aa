// Makes some files of a copy differ from the workspace's. Paths are byte strings, relative to the root.

import type { BlobStore } from "../workspace/blob-store";
import { type ContentKind, type ContentRef, toHash, toKind } from "../workspace/content-ref";
import { toText } from "../workspace/names";
import { type Write, writeTree } from "../workspace/tree-writer";

/** One file of the copy that is not the workspace's. */
export interface Edit {
  path: string;
  /** Null removes it. */
  content: ContentRef | null;
  /** If that content has no copy and no pin, as when it was too large, the workspace's will do. */
  isOptional?: boolean;
  /** It is a guard that the checks are to be held to, so none of them may replace it. */
  isFixed?: boolean;
}

/** An edit with its content. Null removes the file. */
export interface LoadedEdit {
  path: string;
  file: { kind: ContentKind; bytes: Buffer } | null;
}

/** Reads the content of each edit. Throws if one that is not optional has been lost. */
export function loadEdits(store: BlobStore, edits: Edit[]): LoadedEdit[] {
  store.copyPinned(edits.flatMap(({ content }) => (content ? toHash(content) : [])));
  return edits.flatMap(({ path, content, isOptional }): LoadedEdit | [] => {
    if (content === null) return { path, file: null };
    const hash = toHash(content);
    const bytes = isOptional && !store.pinned.has(hash) ? store.find(hash) : store.read(hash, toText(path));
    return bytes ? { path, file: { kind: toKind(content), bytes } } : [];
  });
}

/** Writes the edits into a copy. Nothing there is anybody's work, so whatever is in their way is removed. */
export function applyEdits(root: string, edits: LoadedEdit[]): void {
  const writes = edits.map(
    ({ path, file }): Write => ({
      path,
      to: file ? { type: "content", kind: file.kind, read: () => file.bytes } : undefined,
      isExpected: () => false,
    }),
  );
  writeTree(root, writes, { onUnexpected: () => {}, removesEmptyFolders: true });
}
