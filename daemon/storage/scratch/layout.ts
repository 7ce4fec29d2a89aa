// A copy is a folder whose `w` stands for the root of the file system: /home/a/app is copied to FOLDER/w/home/a/app.
// So every relative path means in the copy what it means outside. Paths are absolute byte strings, without FOLDER/w.
import { basename, dirname, join } from "node:path";
import { readJsonCache, writeCache } from "../../base/support/files";
import type { LeanStats } from "../workspace/lean-stats";
import { toByteString, toSystemPath } from "../workspace/names";

const LAYOUT_FILE = "plan-auditor-copy.json";
const INDEX_FILE = "index.json";
const LOW_BITS = 2 ** 30 - 1;

export interface Layout {
  /** The projects' repositories, or the projects themselves. */
  tops: string[];
  /** The files and folders that are copied with all that is in them. The tops come first. */
  places: string[];
  /** Left out at first, and laid out since a check reached for them. */
  opened: string[];
  /** Large ignored files, or folders of them, that a check has read. */
  filled: string[];
  /** Whether this volume records that a file was read, and that a link was followed. */
  recordsReads: { files: boolean; links: boolean };
  createdAtMs: number;
  isComplete: boolean;
}

/** What was written at one path of a copy. */
export interface Written {
  /** Differs whenever the path would now be written differently. Empty if that cannot be told. */
  source: string;
  /** The stamp that it had once written. */
  stamp: string;
  isStandIn?: true;
  /** The paths outside the repository that a working file names. */
  mentions?: string[];
}

export type Index = Map<string, Written>;

export function toCopyBase(folder: string): string {
  return join(folder, "w");
}

/** Returns what to give node:fs for a path under a copy's base. A base of "" gives the real path. */
export function toSystemPathUnder(base: string, path: string): string | Buffer {
  return toSystemPath(base, path.slice(1));
}

export function toPathInCopy(base: string, path: string): string {
  return toByteString(base) + path;
}

/** Finds the copy or sandbox that `path` lies in. */
export function findCopy(path: string): { folder: string; layout: Layout } | undefined {
  const folder = dirname(path);
  const layout = basename(path) === "w" ? readLayout(folder) : undefined;
  if (layout) return { folder, layout };
  return folder === path ? undefined : findCopy(folder);
}

export function readLayout(folder: string): Layout | undefined {
  return readJsonCache<Layout>(join(folder, LAYOUT_FILE)) ?? undefined;
}

export function writeLayout(folder: string, layout: Layout): void {
  writeCache(join(folder, LAYOUT_FILE), JSON.stringify(layout));
}

export function readIndex(folder: string): Index {
  return new Map(readJsonCache<[string, Written][]>(join(folder, INDEX_FILE)));
}

export function writeIndex(folder: string, index: Index): void {
  writeCache(join(folder, INDEX_FILE), JSON.stringify([...index]));
}

/** Returns a stamp that changes whenever the file is written, replaced or given another mode. */
export function toCopyStamp({ ino, size, mtimeMs, ctimeMs }: LeanStats): string {
  // Only the low bits of each, because turning large numbers into text took a fifth of a refresh.
  // A template would keep its seven parts in memory.
  return [ino & LOW_BITS, size & LOW_BITS, mtimeMs & LOW_BITS, ctimeMs & LOW_BITS].join(":");
}
