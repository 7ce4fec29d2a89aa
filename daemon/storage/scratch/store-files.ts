// Stores a whole tree's files. Those that git has, byte for byte, are pinned there instead of copied.

import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findGitFolders } from "../../../shared/location/checkouts";
import { readIfPresent } from "../../base/support/files";
import { toBatches } from "../workspace/batches";
import type { BlobStore } from "../workspace/blob-store";
import { isRegularFile, toHash } from "../workspace/content-ref";
import type { GitHash } from "../workspace/file-content";
import { readContents } from "../workspace/file-table";
import { readLeanStats } from "../workspace/lean-stats";
import type { ManifestEntry } from "../workspace/manifests";
import { GONE, toSystemPath } from "../workspace/names";
import { findCopy, toCopyBase } from "./layout";

/** Less than both of these is copied. That is cheap, and then nothing rests on git. */
const MIN_PINNED = { files: 1000, bytes: 16_000_000 };

export interface TreeFile extends ManifestEntry {
  /** Git's id for these very bytes, if it is known already. */
  gitId?: string | undefined;
}

export interface ObjectHome {
  gitFolder: string;
  gitHash: GitHash;
}

/** Finds the repository that holds a tree's objects. For a copy or a sandbox, that is the real project's. */
export function findObjectHome(root: string): ObjectHome | undefined {
  const copy = findCopy(root);
  const gitFolder = findGitFolders(copy ? root.slice(toCopyBase(copy.folder).length) : root)?.common;
  if (!gitFolder) return undefined;
  const isSha256 = /^\s*objectformat\s*=\s*sha256/im.test(readIfPresent(join(gitFolder, "config")) ?? "");
  return { gitFolder, gitHash: isSha256 ? "sha256" : "sha1" };
}

/** Stores the files under `root`, and lists them as they were stored. Those that `mustCopy` names never rest on git. */
export function storeFiles(
  store: BlobStore,
  root: string,
  files: TreeFile[],
  mustCopy: (path: string) => boolean = () => false,
  home: ObjectHome | undefined = findObjectHome(root),
): ManifestEntry[] {
  store.pinned.attachTo(home?.gitFolder);
  const [copied, findPinnedId] = [store.listHashes(), store.pinned.createLookup()];
  const toCopy = new Set<TreeFile>();
  const fresh = files.filter((file) => {
    const hash = toHash(file.content);
    const isCopied = !isRegularFile(file.content) || copied.has(hash) || mustCopy(file.path);
    if (isCopied) toCopy.add(file);
    return !isCopied && findPinnedId(hash) === undefined;
  });
  for (const file of home && isLarge(root, fresh) ? pinFiles(store, root, home, fresh) : fresh) toCopy.add(file);
  return files.map((file) => {
    const { path, content } = file;
    return toCopy.has(file) ? { path, content: store.putFile(toSystemPath(root, path), content) ?? content } : file;
  });
}

function isLarge(root: string, files: TreeFile[]): boolean {
  const readSize = ({ path }: TreeFile): number =>
    ignoring([...GONE, "EACCES"], () => readLeanStats(toSystemPath(root, path)))?.size ?? 0;
  return files.length >= MIN_PINNED.files || files.reduce((sum, file) => sum + readSize(file), 0) >= MIN_PINNED.bytes;
}

/** Pins the files, and returns those that it could not. The ids come from the bytes, so no filter of git's misleads it. */
function pinFiles(store: BlobStore, root: string, { gitFolder, gitHash }: ObjectHome, files: TreeFile[]): TreeFile[] {
  const unknown = files.filter(({ gitId }) => gitId === undefined);
  const { contents, gitIds } = readContents(root, toBatches(unknown.map(({ path }) => path)), gitHash);
  let next = 0;
  const ids = files.map(({ content, gitId }) => gitId ?? (contents[next++] === content ? gitIds[next - 1] : undefined));
  const identified = files.flatMap(({ content }, at) => (ids[at] ? { hash: toHash(content), id: ids[at] } : []));
  // After a large commit git packs its objects in the background, and may remove a file that was just found.
  const pin = (): Set<string> | undefined => store.pinned.add(gitFolder, gitHash, identified);
  const lacking = pin() ?? pin();
  return lacking ? files.filter((_, at) => !ids[at] || lacking.has(ids[at])) : files;
}
