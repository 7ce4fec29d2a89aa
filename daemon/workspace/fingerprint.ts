// Runs in the files worker, which keeps the index warm between calls.
import { codeOf, isDiskFault, messageOf, UserError } from "../../shared/errors";
import type { StateFiles } from "../../shared/location/workspace";
import { capped } from "../../shared/text";
import { ContentStore } from "../contents/store";
import { sha256 } from "../support/digest";
import { describeFile, FileIndex, type IndexedFile } from "./file-index";
import { type Inputs, inputMatcher } from "./inputs";
import { listFiles } from "./list-files";
import { changedSince, parseManifest, storeManifest, toManifest } from "./manifests";
import { toText } from "./names";

export interface Scope {
  inputs: Inputs;
  /** An earlier fingerprint, to name the files that differ from it. */
  compareWith?: string | undefined;
  /** Names the files written after this time, even if their content is the same again. */
  writtenAfterMs?: number;
  /** Keeps the manifest, so that this fingerprint can be compared with later. */
  keep?: boolean;
  /** A kept manifest of files outside the fingerprint, to name those that differ from it. */
  hidden?: string | undefined;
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
  changedHidden?: FileList;
}

export interface ScanPlace {
  root: string;
  files: StateFiles;
  key: Uint8Array | undefined;
}

export interface ScanRequest extends ScanPlace {
  scopes: Scope[];
}

const ABSENT = "-".repeat(65);

let index: FileIndex | undefined;

/** One scan of the disk, and one fingerprint for each scope. */
export function takeFingerprints({ scopes, ...place }: ScanRequest): Fingerprint[] {
  return explainingScanErrors(() => {
    const matched = scopes.map((scope) => ({ scope, matches: inputMatcher(scope.inputs) }));
    const found = scanFiles(place, (path) => matched.some(({ matches }) => matches(path)));
    return matched.map(({ scope, matches }) => {
      const files = found.filter(({ path }) => matches(path));
      const changedHidden = scope.hidden === undefined ? undefined : toFileList(changedAmong(place, scope.hidden));
      return { ...fingerprintOf(files, scope, place.files.manifests), changedHidden };
    });
  });
}

/** The wanted files as they are now, sorted by path. Without a key it touches no state. */
export function scanFiles({ root, files, key }: ScanPlace, isWanted: (path: string) => boolean): IndexedFile[] {
  if (!key) return new FileIndex(root).scan(isWanted);
  if (index?.root !== root) {
    index = new FileIndex(root);
    index.load(files.fileCache, key);
  }
  const found = index.scan(isWanted);
  index.save(files.fileCache, key);
  return found;
}

export function explainingScanErrors<T>(scan: () => T): T {
  try {
    return scan();
  } catch (error) {
    if (!/^E[A-Z]+$/.test(codeOf(error)) || isDiskFault(error)) throw error;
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

/** Keeps a manifest of these files, for a scope's `hidden`. */
export function keepHidden({ root, files, paths }: ScanPlace & { paths: string[] }): string {
  const entries = paths.map((path) => ({ path, content: describeFile(root, path) ?? ABSENT }));
  return new ContentStore(files.contents).putManifest(entries);
}

function changedAmong({ root, files }: ScanPlace, manifest: string): string[] {
  const kept = new ContentStore(files.contents).find(manifest);
  if (!kept) return ["(the list of ignored files that was kept)"];
  return parseManifest(kept.toString())
    .filter(({ path, content }) => content !== (describeFile(root, path) ?? ABSENT))
    .map(({ path }) => path);
}

function fingerprintOf(files: IndexedFile[], scope: Scope, manifestsDir: string): Fingerprint {
  const { compareWith, writtenAfterMs = Number.POSITIVE_INFINITY } = scope;
  const manifest = toManifest(files);
  const digest = sha256(manifest);
  if (scope.keep) storeManifest(manifestsDir, digest, manifest);
  const changed = compareWith && compareWith !== digest ? changedSince(manifestsDir, compareWith, files) : undefined;
  const written = files.filter(({ changedAtMs }) => changedAtMs > writtenAfterMs).map(({ path }) => path);
  return { digest, fileCount: files.length, changed: toFileList(changed ?? []), written: toFileList(written) };
}

export function toFileList(paths: string[]): FileList {
  return { paths: capped(paths).map(toText), count: paths.length };
}
