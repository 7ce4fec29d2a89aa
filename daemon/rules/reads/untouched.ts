// Runs in the files worker. Tells whether other checks have touched what a finished run rests on.

import { dirname, join } from "node:path";
import picomatch from "picomatch";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { sha256 } from "../../base/support/digest";
import { isFolder } from "../../storage/workspace/lean-stats";
import { createChangePredicates } from "./keep-marks";
import { DISK, markExistence, markStamp, readStats } from "./marks";
import { createScopeFilter, type InputsQuery } from "./outside-inputs";
import { findPackageFolder } from "./packages";
import { mergeReads, type ReadRecord } from "./record";

/** A search for written files gives up after this many, and takes one to have been written. */
const MAX_SEARCHED_FILES = 20_000;

export type Place = Pick<InputsQuery, "root" | "env" | "excluded">;

/** Returns a digest of how all that the run read and wrote stands now, or undefined if that changed under the run. */
function stampRun({
  record,
  startedAtMs,
  ...place
}: Place & { record: ReadRecord; startedAtMs?: number }): string | undefined {
  const isInScope = createScopeFilter(place, findCheckoutTop(place.root) ?? place.root);
  const select = (paths: string[]): string[] => [...new Set(paths)].filter(isInScope);
  const { read, sought, listed } = mergeReads([...record.byReader.values()]);
  const files = select([...read, ...record.packageFiles, ...record.written]);
  if (startedAtMs !== undefined) {
    const { isOwn, hasChanged } = createChangePredicates([record], startedAtMs);
    if (files.some((path) => hasChanged(path) && !isOwn(path))) return undefined;
  }
  // A file that appears there may be taken for a test.
  const searched = [
    ...record.testFiles.map(dirname),
    ...(record.patterns ?? []).map((glob) => picomatch.scan(glob).base),
  ];
  const listNames = (folder: string): string[] =>
    DISK.listFolder(folder).filter((name) => isInScope(join(folder, name)));
  const marks = [
    files.map((path) => (isFolderAt(path) ? "" : markStamp(readStats(path)))),
    select(sought).map((path) => markExistence(DISK, path)),
    select([...listed, ...searched]).map((folder) => listNames(folder).sort()),
  ];
  return sha256(JSON.stringify(marks));
}

/** Whether anything in the workspace, ignored or not, may have been written, added or removed since then. */
function mayHaveWrites({ sinceMs, ...place }: Place & { sinceMs: number }): boolean {
  const isInScope = createScopeFilter(place, findCheckoutTop(place.root) ?? place.root);
  const paths = [place.root];
  for (const path of paths) {
    const stats = readStats(path);
    if (!stats || stats.ctimeMs > sinceMs || paths.length > MAX_SEARCHED_FILES) return true;
    // An installation shows in the packages' folder, or in what lies directly in it.
    if (!isFolder(stats) || findPackageFolder(dirname(path)) !== undefined) continue;
    for (const name of DISK.listFolder(path)) if (isInScope(join(path, name))) paths.push(join(path, name));
  }
  return false;
}

function isFolderAt(path: string): boolean {
  const stats = readStats(path);
  return stats !== undefined && isFolder(stats);
}

export const UNTOUCHED_TASKS = { stampRun, mayHaveWrites };

declare module "../../base/workers/workers" {
  interface Tasks {
    stampRun: typeof stampRun;
    mayHaveWrites: typeof mayHaveWrites;
  }
}
