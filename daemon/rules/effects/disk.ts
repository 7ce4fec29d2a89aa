// The disk as a shell line's earlier commands would leave it. Nothing here writes.

import { type Dirent, lstatSync, readlinkSync, type Stats } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { hasCode, ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { isInside } from "../../../shared/location/root";
import { GONE, toByteString, toSystemPath } from "../../storage/workspace/names";
import { Clock } from "./clock";
import { listFoldersAbove, type Territory } from "./territory";
import { isKnown } from "./unknown";

export type Kind = "file" | "link" | "folder" | "other";

const UNREADABLE = [...GONE, "EACCES", "EPERM", "ENAMETOOLONG", "E2BIG"];
const MAX_LINKS = 40;

export function toDiskPath(path: string): string | Buffer {
  return toSystemPath("", path.slice(1));
}

/** Paths are absolute byte strings. */
export class Disk {
  /** The folder in which the line begins. */
  readonly start: string;
  /** The files that the line has written or removed so far, in order, other than through git. */
  readonly touched: string[] = [];
  readonly clock = new Clock();
  /** Whether a program has run whose effects cannot be told, so that what is missing now may be there by then. */
  isUncertain = false;
  /** What the line has put at each name, by its folder. */
  private readonly changed = new Map<string, Map<string, Kind | undefined>>();
  private readonly stats = new Map<string, Stats | undefined>();
  private listedFiles = 0;

  constructor(
    readonly territory: Territory,
    start: string,
  ) {
    this.start = this.locate("/", start, true) ?? start;
  }

  /** Looks at the real disk, without following a link. */
  stat(path: string): Stats | undefined {
    if (!this.stats.has(path))
      this.stats.set(
        path,
        ignoring(UNREADABLE, () => lstatSync(toDiskPath(path), { throwIfNoEntry: false })),
      );
    return this.stats.get(path);
  }

  kindOf(path: string | undefined): Kind | undefined {
    if (path === undefined) return undefined;
    if (this.isChanged(path)) return this.changed.get(dirname(path))?.get(basename(path));
    const stats = this.stat(path);
    return stats && toKind(stats);
  }

  /** Notes that the line makes, writes or removes something. A folder that it makes is empty. */
  set(path: string, kind: Kind | undefined): void {
    if (this.changed.has(path) || this.stats.get(path)?.isDirectory())
      for (const folder of this.changed.keys()) if (isInside(path, folder)) this.changed.delete(folder);
    this.changed.set(dirname(path), (this.changed.get(dirname(path)) ?? new Map()).set(basename(path), kind));
  }

  /** Returns the path that a word names, with the links among its folders followed, if those folders exist. */
  locate(cwd: string, word: string, followsLink: boolean = false): string | undefined {
    let path = word.startsWith("/") ? "/" : cwd;
    if (word === "" || word.length > LIMITS.pathBytes || !isKnown(word) || !isKnown(path)) return undefined;
    const names = word.split("/").reverse();
    for (let links = 0; names.length > 0; ) {
      const next = join(path, names.pop() ?? "");
      const kind = this.kindOf(next);
      const isLast = names.every((name) => name === "");
      if (kind === "link" && (followsLink || names.length > 0)) {
        if (this.isChanged(next) || ++links > MAX_LINKS) return undefined;
        const target = ignoring([...GONE, "EINVAL"], () => readlinkSync(toDiskPath(next), "latin1")) ?? "";
        names.push(...target.split("/").reverse());
        if (target.startsWith("/")) path = "/";
      } else if (kind === "folder" || names.length === 0) path = next;
      else return isLast && kind === undefined ? next : undefined;
    }
    return path;
  }

  async list(folder: string): Promise<Map<string, Kind>> {
    const reading = this.isChanged(folder)
      ? []
      : readdir(toDiskPath(folder), { withFileTypes: true, encoding: "latin1" });
    const entries = await Promise.resolve(reading).catch(unlessUnreadable);
    const kinds = new Map(entries?.map((entry) => [entry.name, toKind(entry)]));
    for (const [name, kind] of this.changed.get(folder) ?? []) {
      if (kind) kinds.set(name, kind);
      else kinds.delete(name);
    }
    return kinds;
  }

  /** Lists the files and links that matter, at or under a path. Past the limit, it lists only those that git does not hold. */
  async listFiles(path: string): Promise<string[]> {
    const files: string[] = [];
    const visit = async (place: string, kind: Kind | undefined): Promise<void> => {
      const isFolder = kind === "folder";
      if (!kind || kind === "other") return;
      if (!(isFolder ? this.territory.isWorthEntering(place) : this.territory.matters(place))) return;
      if (this.listedFiles >= LIMITS.predictedFiles && !(await this.leadsToUnheld(place))) return;
      if (isFolder) {
        for (const [name, inner] of await this.list(place)) await visit(join(place, name), inner);
      } else {
        files.push(place);
        this.listedFiles++;
      }
    };
    await this.clock.yieldIfDue();
    await visit(path, this.kindOf(path));
    return files;
  }

  /** More ignored files than can be saved deny the command, so there is no need to list the rest. */
  private async leadsToUnheld(place: string): Promise<boolean> {
    if (this.territory.leadsToUncommitted(place)) return true;
    const limit = LIMITS.predictedFiles + LIMITS.savedIgnoredFiles + this.territory.known.uncommitted.size;
    return this.listedFiles <= limit && this.territory.leadsToIgnored(place);
  }

  /** Whether the prediction may read it. A narrower command can repeat what was read, so secrets elsewhere stay shut. */
  mayRead(path: string): boolean {
    const isTemporary = (folder: string): boolean => isInside(this.locate("/", folder, true) ?? folder, path);
    return this.territory.holds(path) || ["/tmp", toByteString(tmpdir())].some(isTemporary);
  }

  /** Returns a file's content, unless the line has changed it. */
  async read(cwd: string, word: string): Promise<string | undefined> {
    const path = this.locate(cwd, word, true);
    if (path === "/dev/null") return "";
    if (!path || this.kindOf(path) !== "file" || this.isChanged(path) || !this.mayRead(path)) return undefined;
    if ((this.stat(path)?.size ?? 0) > LIMITS.predictedTextBytes) return undefined;
    return readFile(toDiskPath(path), "latin1").catch(unlessUnreadable);
  }

  isChanged(path: string): boolean {
    if (this.changed.size === 0) return false;
    return [path, ...listFoldersAbove(path)].some((each) => this.changed.get(dirname(each))?.has(basename(each)));
  }
}

export function unlessUnreadable(error: unknown): undefined {
  if (!hasCode(error, ...UNREADABLE)) throw error;
}

function toKind(entry: Stats | Dirent): Kind {
  if (entry.isSymbolicLink()) return "link";
  return entry.isDirectory() ? "folder" : entry.isFile() ? "file" : "other";
}
