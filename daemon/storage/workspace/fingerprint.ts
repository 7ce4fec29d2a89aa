// Runs in the files worker, which keeps the index warm between calls.
import { isDiskFault, isSystemError, messageOf, UserError } from "../../../shared/errors";
import type { StateFiles } from "../../../shared/location/workspace";
import { capped } from "../../../shared/text";
import { sha256 } from "../../base/support/digest";
import type { GitHash } from "./file-content";
import { FileIndex } from "./file-index";
import type { IndexedFile } from "./file-table";
import { createInputMatcher, type Inputs } from "./inputs";
import { listFiles } from "./list-files";
import { listChangedSince, storeManifest, toManifest } from "./manifests";
import { toText } from "./names";

export interface Scope {
  inputs: Inputs;
  /** An earlier fingerprint, to name the files that differ from it. */
  compareWith?: string | undefined;
  /** That fingerprint's `changeTimes`, to name the files that were written since, even with the same content again. */
  writtenSince?: Float64Array | undefined;
  /** Stores the manifest, so that this fingerprint can be compared with later. */
  keep?: boolean;
}

export interface FileList {
  paths: string[];
  count: number;
}

export interface Fingerprint {
  digest: string;
  fileCount: number;
  changed: FileList;
  written: FileList;
  /** What the proof that this is compared with rests on outside the fingerprint, and has changed. */
  changedOutside?: FileList;
  /** Only for a stored fingerprint. These times are only ever compared with each other, since a clock may jump. */
  changeTimes?: Float64Array;
}

export interface ScanPlace {
  root: string;
  files: StateFiles;
  key: Uint8Array | undefined;
}

export interface ScanRequest extends ScanPlace {
  scopes: Scope[];
}

let warmIndex: FileIndex | undefined;
/** The last scan's answers, which hold for as long as the index's version does. */
let answers = new Map<string, Fingerprint>();

/** Scans the disk once, and returns a fingerprint for each scope. */
export function takeFingerprints({ scopes, ...place }: ScanRequest): Fingerprint[] {
  const earlier = answers;
  answers = new Map();
  const wantsAll = scopes.some(({ inputs }) => !inputs);
  return withScanErrorsExplained(() =>
    withScannedIndex(place, wantsAll, (index) =>
      scopes.map((scope) => {
        const { inputs, compareWith, keep, writtenSince } = scope;
        const question = keep || writtenSince ? undefined : JSON.stringify([index.version, inputs, compareWith]);
        const fingerprint =
          (question && earlier.get(question)) ||
          computeFingerprint(index.readFiles(createInputMatcher(inputs)), scope, place.files.manifests);
        if (question) answers.set(question, fingerprint);
        return fingerprint;
      }),
    ),
  );
}

/** Returns the wanted files as they are now, sorted by path. */
export function scanFiles(place: ScanPlace, isWanted: (path: string) => boolean): IndexedFile[] {
  return withScannedIndex(place, false, (index) => index.readFiles(isWanted));
}

/** Returns every file as it is now. Those of a first scan come with git's id for their bytes, which costs little then. */
export function scanWithGitIds(place: ScanPlace, gitHash: GitHash | undefined): IndexedFile[] {
  return withScannedIndex(place, true, (index) => index.readFiles(() => true), gitHash);
}

/** Returns the workspace's index, if it has scanned the disk since that reading of `process.hrtime`. */
export function findIndexScannedSince(root: string, time: bigint): FileIndex | undefined {
  return warmIndex?.root === root && warmIndex.lookedAt >= time ? warmIndex : undefined;
}

/**
 * Scans the disk and gives `read` the index. With a key it uses and saves the cache; without one it touches no state.
 */
function withScannedIndex<T>(
  { root, files, key }: ScanPlace,
  wantsAll: boolean,
  read: (index: FileIndex) => T,
  gitHash?: GitHash,
): T {
  if (!key) return read(new FileIndex(root).scan(wantsAll, gitHash));
  const cache = { path: files.fileCache, key };
  if (warmIndex?.root !== root) warmIndex = new FileIndex(root, cache);
  const found = read(warmIndex.scan(wantsAll, gitHash));
  warmIndex.save(cache);
  return found;
}

/** Runs `scan`, and turns a system error that is no disk fault into `scan_failed`. */
export function withScanErrorsExplained<T>(scan: () => T): T {
  try {
    return scan();
  } catch (error) {
    if (!isSystemError(error) || isDiskFault(error)) throw error;
    throw new UserError(
      "scan_failed",
      `cannot fingerprint the workspace: ${messageOf(error)}`,
      "Mend that, or ignore the path in .gitignore.",
    );
  }
}

export function countFiles({ root }: { root: string }): number {
  return listFiles(root).length;
}

function computeFingerprint(files: IndexedFile[], scope: Scope, manifestsDir: string): Fingerprint {
  const { compareWith, writtenSince, keep } = scope;
  const manifest = toManifest(files);
  const digest = sha256(manifest);
  if (keep) storeManifest(manifestsDir, digest, manifest);
  const changed =
    compareWith && compareWith !== digest ? listChangedSince(manifestsDir, compareWith, files) : undefined;
  const written = writtenSince ? listWritten(files, writtenSince, compareWith === digest) : [];
  return {
    digest,
    fileCount: files.length,
    changed: toFileList(changed ?? []),
    written: toFileList(written.map(({ path }) => path)),
    ...(keep && { changeTimes: Float64Array.from(files, ({ changedAtMs }) => changedAtMs) }),
  };
}

/** Once files have come or gone the times no longer line up, and then any time that is new marks a write. */
function listWritten(files: IndexedFile[], changeTimes: Float64Array, areSameFiles: boolean): IndexedFile[] {
  if (areSameFiles) return files.filter(({ changedAtMs }, at) => changedAtMs !== changeTimes[at]);
  const earlier = new Set(changeTimes);
  return files.filter(({ changedAtMs }) => !earlier.has(changedAtMs));
}

export function toFileList(paths: string[]): FileList {
  return { paths: capped(paths).map(toText), count: paths.length };
}

declare module "../../base/workers/workers" {
  interface Tasks {
    countFiles: typeof countFiles;
    takeFingerprints: typeof takeFingerprints;
  }
}
