// Collects what one Go package or Rust crate can read, from the disk as it is after the run. Paths are absolute.
import { statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ignoring } from "../../../../shared/errors";
import { findCheckoutTop } from "../../../../shared/location/checkouts";
import { CONTROL_DIR, isInside } from "../../../../shared/location/root";
import { memoize } from "../../../base/support/memoize";
import { GONE, toByteString } from "../../../storage/workspace/names";
import { classifyFolder, listFolder } from "../../../storage/workspace/tree";
import { readBounded } from "../../test-reports/files";
import type { Access, ReadEntry } from "../../test-reports/protocol";
import { isLogOrCache } from "../file-kinds";
import { toListing } from "../listings";
import { listNamedPaths } from "./named-paths";

/** Past this, a unit counts as reading everything, which costs less than the list would. */
const MAX_ENTRIES = 20_000;
const MAX_SOURCE_BYTES = 16 * 1024 * 1024;
/** An editor's or a tool's own. It counts only where a source names it. */
const DOT_FOLDER = /^\.(?!cargo$|config$|sqlx$)/;
const FILE_NAME = /^[^*\s]*\.[a-z]\w{0,7}$/i;

export type Survey = ReturnType<typeof createSurvey>;

/** Returns a view of the disk that looks at each path once, for all the units of a run. */
export function createSurvey(root: string) {
  const readText = memoize((path: string) => readBounded(path, MAX_SOURCE_BYTES) ?? "");
  const readStats = memoize((path: string) =>
    ignoring([...GONE, "EACCES", "ENAMETOOLONG", "ELOOP"], () => statSync(path, { throwIfNoEntry: false })),
  );
  const findMatcher = memoize((pattern: string) => memoize((path: string) => new RegExp(pattern).test(readText(path))));
  return {
    root,
    matches: (pattern: RegExp, path: string): boolean => findMatcher(pattern.source)(path),
    top: findCheckoutTop(root) ?? root,
    readText,
    readStats,
    listNames: memoize((folder: string) => new Set(listFolder(folder))),
    listNamedPaths: memoize((path: string) => listNamedPaths(readText(path))),
    isForeign: memoize((folder: string) => {
      const kind = classifyFolder(dirname(folder), toByteString(basename(folder)));
      // A submodule is a checkout too, and is part of the project.
      return kind === "checkout"
        ? !/\/modules\/(?!.*\/worktrees\/)/.test(readText(join(folder, ".git")))
        : kind !== "plain";
    }),
  };
}

export class UnitReads {
  private readonly entries = new Map<string, ReadEntry>();
  private readonly walked = new Set<string>();
  private readonly survey: Survey;
  private readonly reader: string;

  constructor(survey: Survey, unit: string) {
    this.survey = survey;
    this.reader = resolve(survey.root, unit);
    this.add("test", this.reader);
  }

  add(access: Access, path: string): void {
    this.entries.set(`${access} ${path}`, [access, path, this.reader]);
  }

  /** Notes that anything may have been read, and why. */
  addEverything(cause: string): void {
    this.add("start", cause);
  }

  /** Adds a file, or a folder with all that is in it, except for the folders in `except`. */
  addTree(path: string, except: ReadonlySet<string> = new Set()): void {
    const { readStats, listNames, isForeign, root } = this.survey;
    const key = `${except.size} ${path}`;
    if (this.walked.has(key)) return;
    this.walked.add(key);
    if (this.entries.size > MAX_ENTRIES) this.addEverything("(too many files)");
    else if (!readStats(path)?.isDirectory()) this.add(readStats(path) ? "read" : "seek", path);
    else {
      this.add("list", path);
      for (const name of listNames(path)) {
        const inner = join(path, name);
        if (name === ".git" || name === CONTROL_DIR || except.has(inner)) continue;
        const isFolder = readStats(inner)?.isDirectory();
        if (isFolder ? DOT_FOLDER.test(name) || isForeign(inner) : isLogOrCache(relative(root, inner))) continue;
        this.addTree(inner, except);
      }
    }
  }

  /** Adds what a source's strings name from each of these folders. */
  addNamedPaths(source: string, folders: string[]): void {
    for (const name of this.survey.listNamedPaths(source)) for (const folder of folders) this.addPattern(folder, name);
  }

  /** Adds what a path or a glob names. Of a glob, only the fixed start and end of its first open part count. */
  addPattern(folder: string, pattern: string): void {
    const { listNames, readStats } = this.survey;
    const [first = ""] = pattern.split("/", 1);
    if (!/^\.\.?$|[*?[]/.test(first) && !listNames(folder).has(first) && !FILE_NAME.test(pattern)) return;
    const [, fixed = pattern, start, end = ""] =
      /^((?:[^*?[]*\/)?)([^/*?[]*)[*?[](?:[^/]*[*?\]])?([^/]*)/.exec(pattern) ?? [];
    const path = resolve(folder, fixed);
    if (start === undefined || !readStats(path)?.isDirectory()) {
      this.addNamed(path);
      return;
    }
    const names = [...listNames(path)].filter((name) => name.startsWith(start) && name.endsWith(end));
    if (/^\.\w+$/.test(end)) this.add("list", toListing(path, [end]));
    else if (names.length > 0 || fixed !== "") this.add("list", path);
    for (const name of names) this.addNamed(join(path, name));
  }

  private addNamed(path: string): void {
    const { readStats, isForeign, top, root } = this.survey;
    if (/\/\.git(\/|$)/.test(path) || basename(path) === CONTROL_DIR) return;
    if (!readStats(path)?.isDirectory()) {
      if (isInside(top, path) || readStats(path)) this.addTree(path);
    } else if (path === root) this.addTree(path);
    else if (!isInside(top, path) || isInside(path, root)) this.addEverything("(a folder outside)");
    else if (!isForeign(path)) this.addTree(path);
  }

  list(): ReadEntry[] {
    return [...this.entries.values()];
  }
}

/** Lists the folder and those above it, as far as `top`. */
export function listFoldersUpTo(top: string, folder: string): string[] {
  return folder === top || !isInside(top, folder) ? [folder] : [folder, ...listFoldersUpTo(top, dirname(folder))];
}
