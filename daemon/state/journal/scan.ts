// Finds what has changed since the journal last saw the files, and saves whatever git does not hold. Runs in the files
// worker.

import { withDatabase } from "../../storage/ledger/database";
import { BlobStore } from "../../storage/workspace/blob-store";
import { toHash } from "../../storage/workspace/content-ref";
import { describeFile } from "../../storage/workspace/file-content";
import { type ScanPlace, scanFiles, withScanErrorsExplained } from "../../storage/workspace/fingerprint";
import { runGit } from "../../storage/workspace/git";
import {
  createCommittedTest,
  findStartOfNewWorktree,
  listDiff,
  readHeadMark,
} from "../../storage/workspace/head-moves";
import { parseManifest, toContentMap } from "../../storage/workspace/manifests";
import { toSystemPath, toText } from "../../storage/workspace/names";
import { storeCommitted } from "../../storage/workspace/store-committed";
import { type Interval, type Step, type Tree, traceChanges } from "./arrivals";
import { readChangeTimeMs, scanControlFiles } from "./coverage";
import { listDifferencesFromHead } from "./differences";
import { type Movers, markOwnArrivals } from "./own-arrivals";
import { type JournalBase, type JournalRow, readBase, readLastId, selectRows, UNKNOWN_CONTENT } from "./rows";
import type { Difference } from "./uncommitted";

/** With more rows than this after the base, a new base is written. */
const MAX_ROWS_AFTER_BASE = 2000;
const FEW_FILES = 8;

export interface ScanQuery extends ScanPlace {
  key: Uint8Array;
  /** When the earliest tool or claim that may have changed files began. Undefined if there is none. */
  sinceMs: number | undefined;
  movers?: Movers;
}

export interface FoundChange extends Step {
  changedAtMs: number;
  /** The file is new to the journal, and an ignore file has changed, so it may only have come into view. */
  mayBeUncovered: boolean;
}

export interface JournalScan {
  changes: FoundChange[];
  /** The base and the last row that the files were compared with. */
  earlier: JournalBase | undefined;
  lastId: number;
  base: JournalBase;
  /** Every uncommitted file. It is listed only where the changes do not tell it. */
  differences?: Difference[] | undefined;
}

let cachedBase: { hash: string; files: Tree } | undefined;

export function scanForJournal(query: ScanQuery): JournalScan {
  return withScanErrorsExplained(() => compareWithJournal(query));
}

function compareWithJournal({ sinceMs, movers, ...place }: ScanQuery): JournalScan {
  const { root, key } = place;
  const store = new BlobStore(place.files.contents);
  const { earlier, listed, rows, lastId } = withDatabase(place.files.ledger, (db) => {
    const base = readBase({ db, key });
    const files = base && readBaseFiles(store, base.files);
    const later = selectRows({ db, key }, "id > ?", files ? base.lastId : 0);
    return { earlier: base, listed: files, rows: later, lastId: readLastId(db) };
  });
  const head = readHeadMark(root);
  const files = [...scanFiles(place, () => true), ...scanControlFiles(root)];
  const disk = toContentMap(files);
  let test: ((path: string) => boolean) | undefined;
  const isCommitted = (path: string): boolean => {
    test ??= createCommittedTest(root, head?.commit ?? null);
    return test(path);
  };
  const start = listed ? (earlier?.head ?? null) : (findStartOfNewWorktree(root, sinceMs) ?? head);
  const now = { root, store, disk, head, isCommitted, earlier: start };
  const interval = { ...now, seen: applyRows(listed ?? guessEarlierFiles(now, sinceMs), rows) };
  const changed = listDifferences(interval.seen, disk);
  saveUncommittedFiles(interval, changed, !listed || interval.earlier?.commit !== head?.commit);

  // A file that has become ignored is still there, and only a new base can forget it.
  const hidden = new Set(changed.filter((path) => !disk.has(path) && describeFile(root, path)));
  const traced = traceChanges(interval, changed).filter(({ path }) => !hidden.has(path));
  const steps = markOwnArrivals(interval, traced, movers);
  storeBothSides(interval, steps);
  const isRebased = !listed || hidden.size > 0 || rows.length + steps.length > MAX_ROWS_AFTER_BASE;
  const base = isRebased || !earlier ? { files: store.putManifest(files), lastId, head } : { ...earlier, head };
  // A new base says all that there is to say of committed content that took the place of other such content.
  const isNeeded = ({ hasArrived, before }: Step): boolean => !hasArrived || (!!before && store.has(toHash(before)));
  const hasNewRules = changed.some((path) => /(^|\/)\.gitignore$/.test(path));
  const changes = (isRebased ? steps.filter(isNeeded) : steps).map((step) => ({
    ...step,
    changedAtMs: readChangeTimeMs(root, step.path),
    mayBeUncovered: hasNewRules && step.before === null,
  }));
  const differences = listDifferencesFromHead(
    interval,
    steps.map(({ path }) => path),
    !listed || hidden.size > 0,
  );
  return { changes, earlier, lastId, base, differences };
}

function readBaseFiles(store: BlobStore, hash: string): Tree | undefined {
  if (cachedBase?.hash !== hash || !store.has(hash)) {
    const manifest = store.find(hash);
    cachedBase = manifest && { hash, files: toContentMap(parseManifest(manifest.toString())) };
  }
  return cachedBase?.files;
}

function applyRows(files: Tree, rows: JournalRow[]): Tree {
  const tree = rows.length > 0 ? new Map(files) : files;
  for (const { path, after } of rows) {
    if (after) tree.set(path, after);
    else tree.delete(path);
  }
  return tree;
}

/** Stands in for a base at the first scan. A file that was written since `sinceMs` is taken to have been as committed. */
function guessEarlierFiles(now: Omit<Interval, "seen">, sinceMs: number | undefined): Tree {
  const { root, store, disk, head, earlier } = now;
  if (sinceMs === undefined) return disk;
  const commit = earlier?.commit ?? null;
  const isCommitted = commit === (head?.commit ?? null) ? now.isCommitted : createCommittedTest(root, commit);
  const uncommitted = [...disk.keys()].filter((path) => !isCommitted(path));
  const recent = [...uncommitted, ...(commit ? listDiff(root, commit) : [])].filter(
    (path) => readChangeTimeMs(root, path) >= sinceMs,
  );
  const committed = storeCommitted(root, store, commit, recent);
  const tree = new Map(disk);
  for (const path of recent) {
    const content = commit ? committed.get(path) : UNKNOWN_CONTENT;
    if (content) tree.set(path, content);
    else tree.delete(path);
  }
  return tree;
}

function listDifferences(seen: Tree, disk: Tree): string[] {
  const changed: string[] = [];
  for (const [path, content] of disk) if (seen.get(path) !== content) changed.push(path);
  for (const path of seen.keys()) if (!disk.has(path)) changed.push(path);
  return changed;
}

/** Saves the changed files. On another commit it saves the uncommitted ones instead, most of which have their copy. */
function saveUncommittedFiles(
  { root, store, disk, isCommitted }: Interval,
  changed: string[],
  isNewCommit: boolean,
): void {
  for (const path of isNewCommit ? disk.keys() : changed) {
    const content = disk.get(path);
    if (content && !(isNewCommit && (isCommitted(path) || store.has(toHash(content)))))
      store.putFile(toSystemPath(root, path), content);
  }
}

/** Stores the contents that only git has held so far, since an entry must outlive its commits. */
function storeBothSides({ root, store, earlier }: Interval, steps: Step[]): void {
  const written = steps.filter(({ hasArrived }) => !hasArrived);
  for (const { path, after } of written)
    if (after && !store.has(toHash(after))) store.putFile(toSystemPath(root, path));
  const commit = earlier?.commit ?? null;
  const listLacking = (): string[] =>
    written.flatMap(({ path, before }) => (before && !store.has(toHash(before)) ? path : []));
  // Most files are as git stores them, and reading a few blobs costs far less than a checkout.
  const lacking = listLacking();
  if (commit && lacking.length <= FEW_FILES)
    for (const path of lacking) store.put(runGit(root, "cat-file", "blob", `${commit}:./${toText(path)}`).stdout);
  storeCommitted(root, store, commit, listLacking());
}

declare module "../../base/workers/workers" {
  interface Tasks {
    scanForJournal: typeof scanForJournal;
  }
}
