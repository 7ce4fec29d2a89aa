// Runs in the files worker. Works out what a proof rests on outside the fingerprint, from what its checks read.

import { dirname, extname, join, relative } from "node:path";
import { findCheckoutTop, isLinkedWorktree } from "../../../shared/location/checkouts";
import { realPathOfFuture } from "../../../shared/location/home";
import { CONTROL_DIR, isInside } from "../../../shared/location/root";
import { isFile } from "../../base/support/files";
import { createInputMatcher, type Inputs } from "../../storage/workspace/inputs";
import { toByteString } from "../../storage/workspace/names";
import { isCode } from "../guards/conventions";
import type { Variables } from "../guards/environment";
import { isLogOrCache } from "./file-kinds";
import { parseListing, toListing } from "./listings";
import { findPackageFolder, listPackageFolders, listStateFiles } from "./packages";
import { createEmptyReads, isComplete, mergeReads, type ReadRecord, type Reads } from "./record";
import { findIgnoredSources, findSiblingFiles } from "./stand-ins";

const SYSTEM_FOLDER = /^\/(proc|sys|dev|run|var\/run)\//;

/** Paths are absolute. */
export interface OutsideInputs {
  files: string[];
  sought: string[];
  /** As `folder/*` or `folder/*.ext`. */
  listings: string[];
  /** The package managers' state: files and listings. These count even if a check has installed something. */
  packageState: Pick<OutsideInputs, "files" | "listings">;
}

export interface InputsQuery {
  root: string;
  env: Variables;
  inputs: Inputs;
  /** The records of the checks that ran in the workspace or in its copies. */
  records: ReadRecord[];
  /** The files, and whole folders, that git ignores. */
  ignored: string[];
  /** The files that the fingerprint covers. */
  covered: Set<string>;
  /** Our own folders. */
  excluded: string[];
}

export function findOutsideInputs(query: InputsQuery): OutsideInputs {
  const { root, env, inputs, ignored, covered } = query;
  const top = findCheckoutTop(root) ?? root;
  const records = query.records.filter((record) => record.root === root);
  const { read, listed, sought } = mergeReads([
    ...records.flatMap(({ byReader }) => [...byReader.values()]),
    ...query.records.filter((record) => record.root !== root).map((record) => toWorkspaceReads(record, root, top)),
  ]);
  const mayCount = createScopeFilter(query, top);
  const isOutside = (path: string): boolean => !covered.has(path) && mayCount(path);
  const isInput = createInputMatcher(inputs);
  const standIns = records.every(isComplete)
    ? []
    : [
        ...findIgnoredSources(root, ignored).filter((path) => isInput(toByteString(relative(root, path)))),
        ...(inputs ? [] : findSiblingFiles(root, top)),
      ];
  const files = read.filter((path) => isOutside(path) && (isInside(top, path) || isFile(path)));
  const packageFiles = records
    .flatMap((record) => record.packageFiles)
    .filter((path) => mayCount(path) && isFile(path));
  const packageFolders = new Set([
    ...listPackageFolders(root, ignored, env).filter(mayCount),
    ...packageFiles.flatMap((path) => findPackageFolder(path) ?? []),
  ]);
  return {
    files: [
      ...new Set([...files, ...[...standIns, ...findPackageManifests(files, root)].filter(isOutside), ...packageFiles]),
    ],
    sought: sought.filter((path) => isInside(top, path) && !isInside(path, root) && isOutside(path)),
    listings: toListingPatterns(listed.filter(mayCount), read, query),
    packageState: {
      files: [...packageFolders].flatMap(listStateFiles),
      listings: [...packageFolders].map((folder) => join(folder, "*")),
    },
  };
}

/**
 * Returns the repository's files that were read in a copy, by their paths in the workspace. The sealed tests may read
 * some that the current tests do not.
 */
function toWorkspaceReads({ root: copy, byReader, written }: ReadRecord, root: string, top: string): Reads {
  const [own, topOfCopy] = [new Set(written), join(copy, relative(root, top))];
  const read = mergeReads([...byReader.values()])
    .read.filter((path) => isInside(topOfCopy, path) && !own.has(path))
    .map((path) => join(root, relative(copy, path)));
  return { ...createEmptyReads(), read: read.filter(isFile) };
}

/**
 * Returns a predicate for the paths that a proof may rest on. It leaves out logs, caches, git's files and ours, nested
 * worktrees, and whatever is temporary or the system's.
 */
export function createScopeFilter(
  { root, env, excluded }: Pick<InputsQuery, "root" | "env" | "excluded">,
  top: string,
): (path: string) => boolean {
  const temporary = [env.TMPDIR || "/tmp", "/tmp", "/var/tmp"].map(realPathOfFuture);
  // A project that lies in a temporary folder has its neighbours there too.
  const isTemporary = (path: string): boolean =>
    temporary.some(
      (folder) => isInside(folder, path) && !isInside(join(folder, relative(folder, path).split("/")[0] ?? ""), top),
    ) ||
    (!isInside(top, path) && temporary.includes(path));
  const nested = new Map<string, boolean>();
  const isInNestedWorktree = (folder: string): boolean => {
    if (folder === top || !isInside(top, folder)) return false;
    if (!nested.has(folder)) nested.set(folder, isInNestedWorktree(dirname(folder)) || isLinkedWorktree(folder));
    return nested.get(folder) as boolean;
  };
  return (path) => {
    const name = relative(root, path);
    const packages = findPackageFolder(path);
    // A package may have a module named `log` or `cache`. Tools keep their caches beside the packages.
    const isByproduct = packages
      ? isLogOrCache(/^\.[^/]+/.exec(relative(packages, path))?.[0] ?? "")
      : isLogOrCache(name);
    if (isByproduct || /(^|\/)\.git(\/|$)/.test(name)) return false;
    if (`/${name}/`.includes(`/${CONTROL_DIR}/`) && !isCode(name)) return false;
    if (isInside(top, path)) return !isInNestedWorktree(dirname(path));
    return !SYSTEM_FOLDER.test(path) && !isTemporary(path) && !excluded.some((folder) => isInside(folder, path));
  };
}

/**
 * Finds the package.json above each module. Node reads it without `node:fs`, so no probe sees that, and it says which
 * file a package's name leads to.
 */
function findPackageManifests(files: string[], root: string): string[] {
  const folders = new Set(files.filter((path) => /\.[cm]?[jt]sx?$/.test(path)).map((path) => dirname(path)));
  const manifests: string[] = [];
  for (const folder of folders) {
    if (isInside(folder, root)) continue;
    if (isFile(join(folder, "package.json"))) manifests.push(join(folder, "package.json"));
    else folders.add(dirname(folder));
  }
  return manifests;
}

/**
 * Returns the listings to mark for the folders that were listed. Any file may turn up in the project's own folders, so
 * there only names with an extension that was read count.
 */
function toListingPatterns(listings: string[], read: string[], { root, covered }: InputsQuery): string[] {
  if (listings.length === 0) return [];
  const folders = listings.filter((listing) => parseListing(listing).folder === listing);
  const partial = listings
    .map(parseListing)
    .flatMap(({ folder, endings }) => endings.flatMap((ending) => (ending ? toListing(folder, [ending]) : [])));
  const ownFolders = new Set([...covered].map((path) => dirname(path)));
  for (const folder of ownFolders) ownFolders.add(dirname(folder));
  const patterns = new Set(read.map((path) => join(dirname(path), `*${extname(path)}`)));
  const isOwn = (folder: string): boolean => ownFolders.has(folder) || isInside(folder, root);
  const listed = new Set(folders.filter(isOwn));
  return [
    ...folders.filter((folder) => !isOwn(folder)).map((folder) => join(folder, "*")),
    ...[...patterns].filter((pattern) => listed.has(dirname(pattern)) && !pattern.endsWith("*")),
    ...partial.filter((pattern) => patterns.has(pattern)),
  ];
}
