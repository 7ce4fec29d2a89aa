// Runs in the files worker. Marks what a proof rests on outside the fingerprint, once its checks have ended.

import { dirname, join, relative } from "node:path";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { isInside } from "../../../shared/location/root";
import { BlobStore } from "../../storage/workspace/blob-store";
import type { ContentRef } from "../../storage/workspace/content-ref";
import { type ScanPlace, withScanErrorsExplained } from "../../storage/workspace/fingerprint";
import { runGitWith } from "../../storage/workspace/git";
import { isFolder } from "../../storage/workspace/lean-stats";
import { readManifest } from "../../storage/workspace/manifests";
import { toByteString, toText } from "../../storage/workspace/names";
import { findChangedMarks } from "./changed-marks";
import { DISK, markExistence, markListing, markStamp, readStats } from "./marks";
import { findOutsideInputs, type InputsQuery } from "./outside-inputs";
import { isComplete, type ReadRecord } from "./record";

/** Past these sizes a file is marked by its stamp, so that a verdict stays quick. Touching it makes the proof stale. */
const MAX_HASHED_BYTES = 8_000_000;
const MAX_HASHED_BYTES_IN_ALL = 100_000_000;

export interface MarksRequest extends ScanPlace, Omit<InputsQuery, "covered"> {
  /** The stored fingerprint of the files that the checks ran on. */
  fingerprint: string;
  /** Ignored files that count whether or not they were read, such as guards. Byte strings, like `ignored`. */
  required: string[];
  startedAtMs: number;
  /** Marks that were stored when the checks in the workspace had ended. None of those can have written since. */
  earlier?: string | undefined;
}

export interface StoredMarks {
  /** Undefined if the proof rests on nothing outside the fingerprint. */
  marks: string | undefined;
  /** What was read, and changed while the checks ran, though no check is known to have written it. */
  moved: string[];
}

/** Stores the marks of what a proof rests on outside the fingerprint, and lists what changed while the checks ran. */
export function storeMarks({
  files,
  fingerprint,
  required,
  startedAtMs,
  earlier,
  ...query
}: MarksRequest): StoredMarks {
  return withScanErrorsExplained(() => {
    const { root, records } = query;
    const toAbsolute = (path: string): string => join(root, toText(path));
    // Joined flat, which takes a third of the memory.
    const covered = new Set(
      readManifest(files.manifests, fingerprint)?.map(({ path }) => [root, toText(path)].join("/")),
    );
    const inputs = findOutsideInputs({ ...query, ignored: query.ignored.map(toAbsolute), covered });
    const relied = [...required.map(toAbsolute).filter((path) => !covered.has(path)), ...inputs.files];
    const own = records.filter((record) => record.root === root);
    const { isOwn, hasChanged } = createChangePredicates(own, startedAtMs);
    const isSteady = (path: string): boolean => !hasChanged(path);

    const marks = new Map<string, ContentRef>();
    const markFile = createFileMarker();
    for (const path of inputs.sought.filter(isSteady)) marks.set(path, markExistence(DISK, path));
    for (const path of [...inputs.packageState.files, ...relied.filter(isSteady)]) marks.set(path, markFile(path));
    for (const pattern of [
      ...inputs.listings.filter((each) => isSteady(dirname(each))),
      ...inputs.packageState.listings,
    ])
      marks.set(pattern, markListing(DISK, pattern));

    const top = findCheckoutTop(root) ?? root;
    const toMarkPath = (path: string): string => (isInside(top, path) ? relative(root, path) : path);
    const entries = [...marks].map(([path, content]) => ({ path: toByteString(toMarkPath(path)), content }));
    const unexplained = [...new Set(relied)].filter((path) => hasChanged(path) && !isOwn(path));
    // A build step that no probe sees writes ignored files.
    const moved = (own.every(isComplete) ? unexplained : filterTracked(top, unexplained)).map(toMarkPath);
    const movedSince = earlier ? findChangedMarks({ root, contents: files.contents, marks: earlier }).map(toText) : [];
    return {
      marks: entries.length > 0 ? new BlobStore(files.contents).putManifest(entries) : undefined,
      moved: [...new Set([...moved, ...movedSince])],
    };
  });
}

/** Returns predicates for whether the checks wrote a path themselves, and whether it has changed since they began. */
export function createChangePredicates(
  records: ReadRecord[],
  startedAtMs: number,
): Record<"isOwn" | "hasChanged", (path: string) => boolean> {
  const written = new Set(records.flatMap((record) => record.written));
  const isOwn = (path: string): boolean => written.has(path) || (path !== dirname(path) && isOwn(dirname(path)));
  const endedAtMs = Date.now();
  const hasChanged = (path: string): boolean => {
    const changedAtMs = readStats(path)?.ctimeMs;
    // A time ahead of the clock is from before the clock was set back.
    return changedAtMs === undefined ? isOwn(path) : changedAtMs > startedAtMs + 1 && changedAtMs < endedAtMs + 1;
  };
  return { isOwn, hasChanged };
}

/** Returns a function that marks a file by its content or, past the limits on size, by its stamp. */
export function createFileMarker(): (path: string) => ContentRef {
  let bytesLeft = MAX_HASHED_BYTES_IN_ALL;
  return (path) => {
    const stats = readStats(path);
    const bytes = stats && !isFolder(stats) ? stats.size : 0;
    if (bytes > Math.min(MAX_HASHED_BYTES, bytesLeft)) return markStamp(stats);
    bytesLeft -= bytes;
    return DISK.hashContent(path);
  };
}

/** Returns those of the repository's files that git does not ignore. */
function filterTracked(top: string, paths: string[]): string[] {
  const inside = paths.filter((path) => isInside(top, path));
  if (inside.length === 0) return [];
  const { status, stdout } = runGitWith(
    { input: Buffer.from(inside.join("\0")) },
    top,
    "check-ignore",
    "-z",
    "--stdin",
  );
  const ignored = new Set(stdout.toString().split("\0"));
  return status === 0 || status === 1 ? inside.filter((path) => !ignored.has(path)) : [];
}

declare module "../../base/workers/workers" {
  interface Tasks {
    storeMarks: typeof storeMarks;
  }
}
