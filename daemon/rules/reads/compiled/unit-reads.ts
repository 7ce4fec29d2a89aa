// Collects what one Go package or Rust crate can read, from the disk as it is after the run. Paths are absolute.
import { basename, dirname, join, relative, resolve } from "node:path";
import { CONTROL_DIR, isInside } from "../../../../shared/location/root";
import type { Access, ReadEntry } from "../../test-reports/protocol";
import { isLogOrCache } from "../file-kinds";
import { toListing } from "../listings";
import type { Survey } from "./survey";

/** Past this, a unit counts as reading everything, which costs less than the list would. */
const MAX_ENTRIES = 20_000;
/** An editor's or a tool's own. It counts only where a source names it. */
const DOT_FOLDER = /^\.(?!cargo$|config$|sqlx$)/;

export class UnitReads {
  hasEverything = false;
  private readonly entries: Partial<Record<Access, Set<string>>> = {};
  private readonly walked = new Set<string>();
  private readonly survey: Survey;
  private readonly reader: string;

  constructor(survey: Survey, unit: string) {
    this.survey = survey;
    this.reader = resolve(survey.root, unit);
    this.add("test", this.reader);
  }

  add(access: Access, path: string): void {
    if (!this.entries[access]?.add(path)) this.entries[access] = new Set([path]);
  }

  /** Notes that anything may have been read, and why. */
  addEverything(cause: string): void {
    this.hasEverything = true;
    this.add("start", cause);
  }

  /** Adds a file, or a folder with all that is in it, except for the folders in `except`. */
  addTree(path: string, except: ReadonlySet<string> = new Set()): void {
    const { readStats, listNames, isForeign, root } = this.survey;
    const key = `${except.size} ${path}`;
    if (this.walked.has(key)) return;
    this.walked.add(key);
    if (this.walked.size > MAX_ENTRIES) this.addEverything("(too many files)");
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

  /** Adds what a source's strings name from a folder. `seeks` says whether a file that is not there counts. */
  addNamedPaths(source: string, folder: string, seeks: boolean): void {
    if (this.hasEverything) return;
    const { present, absent } = this.survey.findNamedPaths(folder)(source);
    for (const name of present) this.addPattern(folder, name);
    for (const name of seeks ? absent : []) this.add("seek", join(folder, name));
  }

  /** Adds what a path or a glob names. Of a glob, only the fixed start and end of its first open part count. */
  addPattern(folder: string, pattern: string): void {
    const { listNames, readStats } = this.survey;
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
    return Object.entries(this.entries).flatMap(([access, paths]) =>
      [...paths].map((path): ReadEntry => [access as Access, path, this.reader]),
    );
  }
}

/** Lists the folder and those above it, as far as `top`. */
export function listFoldersUpTo(top: string, folder: string): string[] {
  return folder === top || !isInside(top, folder) ? [folder] : [folder, ...listFoldersUpTo(top, dirname(folder))];
}
