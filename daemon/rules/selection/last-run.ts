// The last run of a check, as it is kept between stops. It is a cache: without it, the check runs whole. It is signed,
// since a forged one would let an agent stop.

import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { isInside } from "../../../shared/location/root";
import { offerCache } from "../../base/support/files";
import { packSigned, unpackSigned } from "../../base/support/signed-cache";
import { findCopy, toCopyBase } from "../../storage/scratch/layout";
import type { ContentRef } from "../../storage/workspace/content-ref";
import type { ScanPlace } from "../../storage/workspace/fingerprint";
import { mapRecordPaths, type ReadRecord } from "../reads/record";
import type { CheckRun } from "./choose";

/** Changes with the form of `StoredRun`. */
const DOMAIN = "last-run-1";
const [MIN_RUNS, MAX_RUNS, MAX_BYTES] = [10, 1000, 30_000_000];

export type MarkKind = "read" | "sought" | "listed";

export interface LastRun extends CheckRun {
  /** Of the plan's inputs, just before it. */
  fingerprint: string;
  /** How each path stood after it. */
  marks: Record<MarkKind, [path: string, mark: ContentRef][]>;
  /** Some of its results are from earlier runs. */
  isSelected: boolean;
  /** It has failed in a way that a selection may not show. */
  needsWhole: boolean;
}

/** Each path is the number of one of the `names`, since most are read by many test files. */
interface StoredRun extends Omit<LastRun, "record" | "marks"> {
  names: string[];
  record: ReadRecord<number>;
  marks: Record<MarkKind, [path: number, mark: ContentRef][]>;
}

/** The state of a workspace. */
export type Store = Pick<ScanPlace, "files"> & { key: Uint8Array };

export function writeLastRun({ files, key }: Store, id: string, run: LastRun): void {
  const numbers = new Map<string, number>();
  const toNumber = (path: string): number => numbers.get(path) ?? numbers.set(path, numbers.size).size - 1;
  const paths = { record: mapRecordPaths(run.record, toNumber), marks: mapMarks(run.marks, toNumber) };
  const stored: StoredRun = { ...run, ...paths, names: [...numbers.keys()].map(createNamer(run.record.root)) };
  mkdirSync(files.lastRuns, { recursive: true, mode: 0o700 });
  offerCache(join(files.lastRuns, id), packSigned(key, `${DOMAIN}-${id}`, stored));
}

export function readLastRunBytes({ files }: Store, id: string): Uint8Array | undefined {
  return ignoring(["ENOENT"], () => readFileSync(join(files.lastRuns, id)));
}

/** Returns the run as if it had been made in `root`, which may be a copy or another worktree. */
export function unpackLastRun(bytes: Uint8Array, { key }: Store, id: string, root: string): LastRun | undefined {
  const stored = unpackSigned<StoredRun>(key, `${DOMAIN}-${id}`, bytes);
  if (!stored) return undefined;
  const paths = stored.names.map((name) => (name.startsWith("./") ? resolve(root, name) : name));
  const toPath = (number: number): string => paths[number] ?? "";
  return {
    ...stored,
    record: { ...mapRecordPaths(stored.record, toPath), root },
    marks: mapMarks(stored.marks, toPath),
  };
}

/** Removes the oldest runs that there is no room for. */
export function pruneLastRuns(folder: string): void {
  const runs = (ignoring(["ENOENT"], () => readdirSync(folder)) ?? [])
    .map((name) => ({ name, stats: statSync(join(folder, name), { throwIfNoEntry: false }) }))
    .sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0));
  let bytes = 0;
  for (const [at, { name, stats }] of runs.entries()) {
    bytes += stats?.size ?? 0;
    if (at >= MAX_RUNS || (at >= MIN_RUNS && bytes > MAX_BYTES)) rmSync(join(folder, name), { force: true });
  }
}

/** Names a path of the repository from the root, after `./`, and any other as it is outside a copy. */
function createNamer(root: string): (path: string) => string {
  const copy = findCopy(root);
  const base = copy ? toCopyBase(copy.folder) : undefined;
  const top = findCheckoutTop(root) ?? root;
  return (path) => {
    if (!isAbsolute(path)) return path;
    if (isInside(top, path)) return `./${relative(root, path)}`;
    return base && isInside(base, path) ? path.slice(base.length) || "/" : path;
  };
}

function mapMarks<From, To>(
  marks: Record<MarkKind, [From, ContentRef][]>,
  map: (path: From) => To,
): Record<MarkKind, [To, ContentRef][]> {
  const mapKind = (kind: MarkKind): [To, ContentRef][] => marks[kind].map(([path, mark]) => [map(path), mark]);
  return { read: mapKind("read"), sought: mapKind("sought"), listed: mapKind("listed") };
}
