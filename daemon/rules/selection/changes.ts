// Runs in the files worker. Marks what a run read, and later finds what has changed since.

import { join } from "node:path";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { isInside } from "../../../shared/location/root";
import { sha256 } from "../../base/support/digest";
import type { Edit } from "../../storage/scratch/edits";
import { findCopy, toCopyBase } from "../../storage/scratch/layout";
import { POINTER } from "../../storage/scratch/listing";
import { type ContentRef, toContentRef, toKind } from "../../storage/workspace/content-ref";
import { type ManifestEntry, toContentMap } from "../../storage/workspace/manifests";
import { toText } from "../../storage/workspace/names";
import { isLogOrCache } from "../reads/file-kinds";
import { createChangePredicates, createFileMarker } from "../reads/keep-marks";
import { hasEnding, parseListing } from "../reads/listings";
import { ABSENT, DISK, markExistence, markStamp, readStats } from "../reads/marks";
import { createScopeFilter, type InputsQuery } from "../reads/outside-inputs";
import { findPackageFolder, listPackageFolders, listStateFiles } from "../reads/packages";
import { mergeReads } from "../reads/record";
import { NO_TEST } from "../test-reports/protocol";
import type { CheckRun } from "./choose";
import type { LastRun } from "./last-run";
import type { Change } from "./reached";

/** Equals no file's mark. It stands for one that changed under the run. */
const UNSTEADY: ContentRef = toContentRef("stamp", "0".repeat(64));

export type Surroundings = Pick<InputsQuery, "env" | "excluded">;

export function markReads({ record, report }: CheckRun, startedAtMs: number, given: Surroundings): LastRun["marks"] {
  const { root, byReader, packageFiles, written } = record;
  const isInScope = createScopeFilter({ ...given, root }, findCheckoutTop(root) ?? root);
  const select = (paths: string[]): string[] => [...new Set(paths)].filter(isInScope);
  // A linter reads the whole project, of which the fingerprint tells enough.
  const reads = mergeReads([...byReader].flatMap(([reader, own]) => (reader === NO_TEST ? [] : own)));
  const packages = [
    ...listPackageFolders(root, [], given.env),
    ...new Set(packageFiles.flatMap((path) => findPackageFolder(path) ?? [])),
  ].filter(isInScope);
  // A build must run again once its output is gone.
  const files = select([...reads.read, ...packageFiles, ...(report ? [] : written)]);
  const { isOwn, hasChanged } = createChangePredicates([record], startedAtMs);
  const markFile = createFileMarker();
  const markSteady = (path: string): ContentRef => (hasChanged(path) && !isOwn(path) ? UNSTEADY : markFile(path));
  const toOriginal = createOriginalFinder(root);
  const markAsOriginal = (path: string): ContentRef => {
    const mark = markSteady(path);
    return mark !== UNSTEADY && differsInCopies(path, mark, root) ? markSteady(toOriginal(path)) : mark;
  };
  // What the run has written into a copy, such as a coverage report, never arrives in the workspace.
  const markSought = (path: string): ContentRef => markExistence(DISK, report && isOwn(path) ? toOriginal(path) : path);
  return {
    read: [...files, ...new Set(packages.flatMap(listStateFiles))].map((path) => [path, markAsOriginal(path)]),
    sought: select(reads.sought).map((path) => [path, markSought(path)]),
    listed: select([...reads.listed, ...packages]).map((folder) => [folder, markNames(folder)]),
  };
}

/** Compares the marks with the disk. This sees ignored files, and what an earlier check has just built. */
export function findChangedReads({ read, sought, listed }: LastRun["marks"], root: string): Change[] {
  const toOriginal = createOriginalFinder(root);
  const markLike = (path: string, mark: ContentRef): ContentRef => {
    const file = differsInCopies(path, mark, root) ? toOriginal(path) : path;
    return toKind(mark) === "stamp" ? markStamp(readStats(file)) : DISK.hashContent(file);
  };
  return [
    ...read.flatMap(([path, mark]) => toChange(path, mark, markLike(path, mark))),
    ...sought.flatMap(([path, mark]) => toChange(path, mark, markExistence(DISK, path))),
    ...listed.flatMap(([path, mark]): Change[] => (markNames(path) === mark ? [] : [{ path, kind: "listing" }])),
  ];
}

/** Compares two lists of the workspace's files. `edits` lie over the later one, and `pinned` files do not count. */
export function diffManifests(
  root: string,
  before: ManifestEntry[],
  now: ManifestEntry[],
  { edits, pinned }: { edits: Edit[]; pinned: string[] },
): Change[] {
  const [earlier, later] = [toContentMap(before), toContentMap(now)];
  for (const { path, content } of edits) later.set(path, content ?? ABSENT);
  for (const path of pinned) for (const files of [earlier, later]) files.delete(path);
  const differing = [...new Set([...earlier.keys(), ...later.keys()])].filter(
    (path) => earlier.get(path) !== later.get(path),
  );
  return differing.flatMap((path) =>
    toChange(join(root, toText(path)), earlier.get(path) ?? ABSENT, later.get(path) ?? ABSENT),
  );
}

/**
 * No copy has the stamps of what is installed, such as an interpreter, or the paths in it. So the real file is marked
 * and compared.
 */
function differsInCopies(path: string, mark: ContentRef, root: string): boolean {
  if (toKind(mark) === "stamp" && !isInside(root, path)) return true;
  return (["stamp", "link"].includes(toKind(mark)) || POINTER.test(path)) && findPackageFolder(path) !== undefined;
}

/** Returns a function that gives the real path for one in the copy at `root`, and any other as it is. */
function createOriginalFinder(root: string): (path: string) => string {
  const copy = findCopy(root);
  const base = copy && toCopyBase(copy.folder);
  return (path) => (base && isInside(base, path) ? path.slice(base.length) : path);
}

function toChange(path: string, before: ContentRef, now: ContentRef): Change[] {
  if (before === now) return [];
  return [{ path, kind: before === ABSENT ? "added" : now === ABSENT ? "removed" : "edited" }];
}

function markNames(listing: string): ContentRef {
  const { folder, endings } = parseListing(listing);
  // Tools keep their caches beside the packages.
  const isByproduct = (name: string): boolean =>
    findPackageFolder(folder) === undefined ? isLogOrCache(name) : name.startsWith(".") || name === "__pycache__";
  const names = DISK.listFolder(folder).filter((name) => hasEnding(name, endings) && !isByproduct(name));
  return toContentRef("listing", sha256(names.sort().join("/")));
}
