import { type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ignoring } from "../../../../shared/errors";
import { findCheckoutTop } from "../../../../shared/location/checkouts";
import { memoize } from "../../../base/support/memoize";
import { GONE, toByteString } from "../../../storage/workspace/names";
import { classifyFolder, listFolder } from "../../../storage/workspace/tree";
import { readBounded } from "../../test-reports/files";
import { listNamedPaths } from "./named-paths";

const MAX_SOURCE_BYTES = 16 * 1024 * 1024;
const FILE_NAME = /^[\w./-]*\.[a-z][a-z\d]{0,9}$/;

export interface Survey {
  root: string;
  /** The top of the checkout. */
  top: string;
  readText: (path: string) => string;
  readStats: (path: string) => Stats | undefined;
  listNames: (folder: string) => Set<string>;
  matches: (pattern: RegExp, path: string) => boolean;
  /** The paths in a source's strings that may lead somewhere from the folder, and the file names that do not yet. */
  findNamedPaths: (folder: string) => (source: string) => Record<"present" | "absent", string[]>;
  /** Whether a folder holds installed packages, a cache or another checkout. */
  isForeign: (folder: string) => boolean;
}

/** Returns a view of the disk that looks at each path once, for all the units of a run. */
export function createSurvey(root: string): Survey {
  const readText = memoize((path: string) => readBounded(path, MAX_SOURCE_BYTES) ?? "");
  const readStats = memoize((path: string) =>
    ignoring([...GONE, "EACCES", "ENAMETOOLONG", "ELOOP"], () => statSync(path, { throwIfNoEntry: false })),
  );
  const findMatcher = memoize((pattern: string) => memoize((path: string) => new RegExp(pattern).test(readText(path))));
  const listNames = memoize((folder: string) => new Set(listFolder(folder)));
  const readNames = memoize((source: string) => listNamedPaths(readText(source)));
  return {
    root,
    matches: (pattern: RegExp, path: string): boolean => findMatcher(pattern.source)(path),
    top: findCheckoutTop(root) ?? root,
    readText,
    readStats,
    listNames,
    findNamedPaths: memoize((folder: string) =>
      memoize((source: string) => sortNames(readNames(source), listNames(folder))),
    ),
    isForeign: memoize((folder: string) => {
      const kind = classifyFolder(dirname(folder), toByteString(basename(folder)));
      // A submodule is a checkout too, and is part of the project.
      return kind === "checkout"
        ? !/\/modules\/(?!.*\/worktrees\/)/.test(readText(join(folder, ".git")))
        : kind !== "plain";
    }),
  };
}

function sortNames(paths: string[], inFolder: Set<string>): Record<"present" | "absent", string[]> {
  const [present, absent]: [string[], string[]] = [[], []];
  for (const path of paths) {
    const [first = ""] = path.split("/", 1);
    if (inFolder.has(first) || /^\.\.?$|[*?[]/.test(first)) present.push(path);
    else if (FILE_NAME.test(path)) absent.push(first);
  }
  return { present, absent };
}
