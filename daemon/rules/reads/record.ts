// What one run of a check read. Paths are absolute. A path through a link is listed along with its real path.
import { join } from "node:path";
import { realPathOfFuture } from "../../../shared/location/home";
import { EVERY_TEST } from "../test-reports/protocol";

export interface Reads {
  read: string[];
  listed: string[];
  /** Paths of which it asked only whether they exist. */
  sought: string[];
  /** Programs that it started, whose own reads are not known. */
  started: string[];
  written: string[];
}

export interface ReadRecord {
  /** The folder that the check ran in: the workspace, or a copy of it. */
  root: string;
  /** By test file, and under `EVERY_TEST` for all. In Python also by module, for all that import it. */
  byReader: Map<string, Reads>;
  /** The test files that have a record of their own. */
  testFiles: string[];
  /** The files of installed packages that were read, by whomever. */
  packageFiles: string[];
  written: string[];
  sharesProcess: boolean;
  /** False if the command has a part that no probe sees, such as a build step or a runner that is not read. */
  coversCommand: boolean;
  /** Globs, as absolute paths, that the shell or make expands for the command. */
  patterns?: string[];
}

export function createEmptyReads(): Reads {
  return { read: [], listed: [], sought: [], started: [], written: [] };
}

/** Creates the record of a check that looks at one file. */
export function createFileReadRecord(root: string, access: "read" | "sought", path: string): ReadRecord {
  const paths = [join(root, path), realPathOfFuture(join(root, path))];
  const byReader = new Map([[EVERY_TEST, { ...createEmptyReads(), [access]: paths }]]);
  return { root, byReader, testFiles: [], packageFiles: [], written: [], sharesProcess: false, coversCommand: true };
}

/** Whether the record has everything that the check can have read. */
export function isComplete({ coversCommand, byReader }: ReadRecord): boolean {
  return coversCommand && [...byReader.values()].every(({ started }) => started.length === 0);
}

/** Returns all that one test file depends on, or undefined if it has no record of its own. */
export function collectTestReads({ testFiles, byReader, sharesProcess }: ReadRecord, file: string): Reads | undefined {
  if (!testFiles.includes(file)) return undefined;
  // A module is loaded once in a process, and only Python's imports are followed after that.
  const readers = new Set([...(sharesProcess && !file.endsWith(".py") ? testFiles : [file]), EVERY_TEST]);
  for (const reader of readers) {
    for (const path of byReader.get(reader)?.read ?? []) if (path.endsWith(".py")) readers.add(path);
  }
  return mergeReads([...readers].flatMap((reader) => byReader.get(reader) ?? []));
}

export function mergeReads(all: Reads[]): Reads {
  const mergeLists = (key: keyof Reads): string[] => [...new Set(all.flatMap((reads) => reads[key]))];
  return {
    read: mergeLists("read"),
    listed: mergeLists("listed"),
    sought: mergeLists("sought"),
    started: mergeLists("started"),
    written: mergeLists("written"),
  };
}
