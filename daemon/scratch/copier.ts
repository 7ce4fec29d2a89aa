// How each kind of thing in a workspace gets into a copy. Paths are byte strings, relative to both roots.
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, posix, relative, resolve } from "node:path";
import { ignoring } from "../../shared/errors";
import { LIMITS } from "../../shared/limits";
import { realPathOfFuture } from "../../shared/location/home";
import { isDirectory, isInside } from "../../shared/location/root";
import { systemPath, toText } from "../workspace/names";
import { type Entry, entriesOf, folderOf, natureOf } from "../workspace/tree";

const GONE = ["ENOENT", "ENOTDIR", "EACCES", "EINVAL"];
/** What tools write into node_modules as they run, and package managers' notes of where it is. */
const NOT_A_PACKAGE = /^\.(?!bin$|pnpm$|store$|prisma$|modules\.yaml$|yarn-state\.yml$)/;

export class Copier {
  constructor(
    private readonly root: string,
    readonly copy: string,
    /** An actor may write anywhere, so it gets packages of its own unless they are very many. */
    private readonly copiesPackages: boolean = false,
  ) {}

  copyFile(path: string, maxBytes: number = Number.POSITIVE_INFINITY): void {
    const [from, to] = [systemPath(this.root, path), systemPath(this.copy, path)];
    ignoring(GONE, () => {
      const stats = lstatSync(from);
      if (stats.isSymbolicLink()) symlinkSync(this.retarget(path, readlinkSync(from)), to);
      else if (stats.size > maxBytes) symlinkSync(from, to);
      else if (stats.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
    });
  }

  /** Checks may write to what is ignored, so it is copied too, unless it is installed, a cache, or very large. */
  copyIgnored({ path, kind }: Entry, skipped: string[]): void {
    const isFolder = kind === "folder" || (kind === "link" && isDirectory(join(this.root, toText(path))));
    const nature = isFolder ? natureOf(this.root, path) : undefined;
    if (nature === "cache" || skipped.includes(path)) return;
    const isCopied = nature === "packages" && this.copiesPackages && kind === "folder" && !this.isVast(path);
    if (nature === "packages" && !isCopied) this.linkPackages(path);
    else if (kind !== "folder") this.copyFile(path, LIMITS.copiedIgnoredBytes);
    else if (!isCopied && (nature !== "plain" || this.isVast(path))) this.link(path);
    else {
      mkdirSync(systemPath(this.copy, path), { recursive: true });
      for (const inner of entriesOf(this.root, path)) this.copyIgnored(inner, skipped);
    }
  }

  /** Where a link at `path` must point. One into the workspace leads into the copy, so that the copy is what is tested. */
  retarget(path: string, target: string): string {
    const from = dirname(join(this.root, toText(path)));
    const written = resolve(realPathOfFuture(from), target);
    if (isInside(this.root, written) && !isAbsolute(target)) return target;
    const real = isInside(this.root, written) ? written : realPathOfFuture(written);
    return isInside(this.root, real) ? join(this.copy, relative(this.root, real)) : written;
  }

  /** Returns whether the folder is now there, and reached through no link. */
  makeRealFolder(folder: string, mayCreate: boolean): boolean {
    if (folder === "") return true;
    if (!this.makeRealFolder(folderOf(folder), mayCreate)) return false;
    const path = systemPath(this.copy, folder);
    const stats: Stats | undefined = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory() || !mayCreate) return stats?.isDirectory() ?? false;
    rmSync(path, { force: true });
    mkdirSync(path);
    return true;
  }

  /** Python would import an empty folder as a package. */
  removeIfEmpty(folder: string): void {
    if (folder === "" || entriesOf(this.copy, folder).length > 0) return;
    ignoring(["ENOTEMPTY"], () => rmdirSync(systemPath(this.copy, folder)));
    this.removeIfEmpty(folderOf(folder));
  }

  /** A real folder of links, one for each package, so that what is written beside them stays in the copy. */
  private linkPackages(folder: string): void {
    mkdirSync(systemPath(this.copy, folder));
    for (const { path, kind } of entriesOf(this.root, folder)) {
      const name = posix.basename(path);
      if (NOT_A_PACKAGE.test(name)) continue;
      if (kind !== "file" && (name.startsWith("@") || name === ".bin")) this.linkPackages(path);
      else if (kind === "folder") this.link(path);
      else this.copyFile(path, LIMITS.copiedIgnoredBytes);
    }
  }

  private link(path: string): void {
    symlinkSync(systemPath(this.root, path), systemPath(this.copy, path));
  }

  private isVast(folder: string): boolean {
    const entries = entriesOf(this.root, folder);
    for (const { path, kind } of entries) {
      if (entries.length > LIMITS.copiedIgnoredFiles) return true;
      if (
        kind === "folder" &&
        ["plain", ...(this.copiesPackages ? ["packages"] : [])].includes(natureOf(this.root, path))
      )
        for (const inner of entriesOf(this.root, path)) entries.push(inner);
    }
    return false;
  }
}
