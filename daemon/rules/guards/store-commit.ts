import { existsSync } from "node:fs";
import { CONTROL_DIR } from "../../../shared/location/root";
import { findObjectHome, storeFiles } from "../../storage/scratch/store-files";
import type { BlobStore } from "../../storage/workspace/blob-store";
import { type ContentRef, parseGitMode, toHash, toKind } from "../../storage/workspace/content-ref";
import { describeFile } from "../../storage/workspace/file-content";
import { runGit } from "../../storage/workspace/git";
import { listTree, SUBMODULE, type TreeEntry, withCheckout } from "../../storage/workspace/git-objects";
import { type ManifestEntry, toContentMap } from "../../storage/workspace/manifests";
import { toSystemPath, toText } from "../../storage/workspace/names";
import { dropDependencies } from "../../storage/workspace/tree";
import type { TestBaseline } from "./baseline";
import type { GuardRules } from "./rules";

const ATTRIBUTES = ":(top,glob)**/.gitattributes";

export interface CommitRequest {
  root: string;
  store: BlobStore;
  commit: string;
  rules: GuardRules;
  earlier: TestBaseline | undefined;
  /** The content of each working file. */
  working: Map<string, ContentRef>;
}

/**
 * Stores a commit's files and lists them. An earlier guard that git does not track stays as it was, since no commit can
 * have it.
 */
export function storeCommit(request: CommitRequest): ManifestEntry[] {
  const { root, store, commit, rules, earlier } = request;
  const files = dropDependencies(storeGitTree(request, root, commit, ""));
  if (!earlier) return files;
  const tracked = runGit(root, "ls-files", "-z", "--recurse-submodules").stdout.toString("latin1").split("\0");
  const spokenFor = new Set([...tracked, ...files.map(({ path }) => path)]);
  const isLocalGuard = ({ path }: ManifestEntry): boolean =>
    !spokenFor.has(path) && rules.classifyFile(path) !== undefined && describeFile(root, path) !== undefined;
  return [...files, ...store.readManifest(earlier.files).filter(isLocalGuard)];
}

/** Stores these files of a commit, and returns the content of those that it has. */
export function storeGitFiles(
  store: BlobStore,
  root: string,
  commit: string,
  paths: string[],
): Map<string, ContentRef> {
  const wanted = new Set(paths);
  const entries = wanted.size > 0 ? listTree(root, commit).filter(({ path }) => wanted.has(path)) : [];
  return toContentMap(storeEntries(store, root, commit, entries));
}

/** Stores and lists the files of a commit and of its checked-out submodules. */
function storeGitTree(request: CommitRequest, folder: string, commit: string, prefix: string): ManifestEntry[] {
  const { root, store, rules } = request;
  const entries = listTree(folder, commit).filter(({ path }) => !path.startsWith(`${CONTROL_DIR}/`));
  const mustCopy = (path: string): boolean => rules.classifyFile(prefix + path) !== undefined;
  const pinned = prefix === "" ? findPinnedFiles(request, entries) : new Map<string, ContentRef>();
  const rest = entries.filter(({ mode, path }) => mode !== SUBMODULE && (!pinned.has(path) || mustCopy(path)));
  const paths = rest.map(({ path }) => path);
  const storeCheckout = (tree: string): ManifestEntry[] => {
    const files = paths.flatMap((path) => {
      const content = describeFile(tree, path);
      return content ? { path, content } : [];
    });
    return storeFiles(store, tree, files, mustCopy, findObjectHome(root));
  };
  for (const { path, content } of paths.length > 0 ? withCheckout(folder, commit, paths, storeCheckout) : [])
    pinned.set(path, content);
  const own = [...pinned].map(([path, content]) => ({ path: prefix + path, content }));
  const nested = entries
    .filter(({ mode, path }) => mode === SUBMODULE && existsSync(`${folder}/${toText(path)}/.git`))
    .flatMap(({ id, path }) => storeGitTree(request, `${folder}/${toText(path)}`, id, `${prefix}${path}/`));
  return [...own, ...nested];
}

/**
 * Finds the entries that are pinned already as the working file at their path, and so need no checkout. Under other
 * attributes than the working tree's, a checkout might write them differently.
 */
function findPinnedFiles(
  { root, store, commit, working }: CommitRequest,
  entries: TreeEntry[],
): Map<string, ContentRef> {
  const findPinnedId = store.pinned.createLookup();
  const pinned = new Map<string, ContentRef>();
  for (const { path, mode, id } of entries) {
    const content = working.get(path);
    if (content && toKind(content) === parseGitMode(mode) && findPinnedId(toHash(content)) === id)
      pinned.set(path, content);
  }
  const isAlike = pinned.size > 0 && runGit(root, "diff", "--quiet", commit, "--", ATTRIBUTES).status === 0;
  return isAlike ? pinned : new Map();
}

function storeEntries(store: BlobStore, folder: string, commit: string, entries: TreeEntry[]): ManifestEntry[] {
  const paths = entries.filter(({ mode }) => mode !== SUBMODULE).map(({ path }) => path);
  if (paths.length === 0) return [];
  return withCheckout(folder, commit, paths, (tree) =>
    paths.flatMap((path) => {
      const content = store.putFile(toSystemPath(tree, path)) ?? describeFile(tree, path);
      return content ? { path, content } : [];
    }),
  );
}
