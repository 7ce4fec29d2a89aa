// A repository's checkouts, read from git's own files. Starting git would cost every hook several milliseconds.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ignoring } from "../errors";

/** In git's common folder. It has hard links to the objects that seals rely on. */
export const PINS_FOLDER = "plan-auditor-pins";

export interface GitFolders {
  /** Holds this checkout's HEAD and index. */
  own: string;
  /** Holds the branches and the settings, which worktrees share. */
  common: string;
}

/** Whether the folder holds a `.git` that git would use. Codex's sandbox leaves an empty one in /tmp while it runs. */
export function isCheckoutTop(folder: string): boolean {
  const entry = join(folder, ".git");
  const stats = ignoring(["ENOTDIR", "EACCES"], () => statSync(entry, { throwIfNoEntry: false }));
  return stats !== undefined && (!stats.isDirectory() || existsSync(join(entry, "HEAD")));
}

/** True for a checkout made by `git worktree add`, and false for a submodule, whose `.git` is a file too. */
export function isLinkedWorktree(folder: string): boolean {
  return /^gitdir: .*\/worktrees\/[^/]+\/?$/.test(readPointer(join(folder, ".git")) ?? "");
}

/** Returns the nearest folder at or above this one that holds a `.git`. */
export function findCheckoutTop(folder: string): string | undefined {
  if (isCheckoutTop(folder)) return folder;
  return folder === dirname(folder) ? undefined : findCheckoutTop(dirname(folder));
}

/** Returns git's own folders for a workspace, or undefined outside a repository. */
export function findGitFolders(root: string): GitFolders | undefined {
  const top = findCheckoutTop(root);
  if (top === undefined) return undefined;
  const folder = resolve(top, readPointer(join(top, ".git"))?.replace(/^gitdir: /, "") ?? ".git");
  if (!existsSync(join(folder, "HEAD"))) return undefined;
  const own = realpathSync.native(folder);
  return { own, common: resolve(own, readPointer(join(own, "commondir")) ?? ".") };
}

/**
 * Returns the git folder that a checkout shares with its worktrees, if that folder agrees that the checkout is its own.
 * A `.git` file in an unpacked archive may point at any repository.
 */
export function findOwningGitFolder(top: string): string | undefined {
  const folders = findGitFolders(top);
  if (!folders) return undefined;
  const { own, common } = folders;
  const leadsTo = (pointer: string | undefined, place: string): boolean =>
    pointer !== undefined && findRealFolder(resolve(own, pointer)) === place;
  if (own !== common) {
    const isListed = dirname(own) === join(common, "worktrees");
    return isListed && leadsTo(readPointer(join(own, "gitdir")), join(top, ".git")) ? common : undefined;
  }
  if (own.startsWith(`${top}/`)) return common;
  // A submodule's.
  return leadsTo(/^\s*worktree = (.+)$/m.exec(readPointer(join(own, "config")) ?? "")?.[1], top) ? common : undefined;
}

/** Lists the tops of the repository's checkouts, this one's first. */
export function listCheckoutTops(root: string): string[] {
  const [top, common] = [findCheckoutTop(root), findGitFolders(root)?.common];
  if (!top || !common) return [];
  const linked = (existsSync(join(common, "worktrees")) ? readdirSync(join(common, "worktrees")) : []).flatMap(
    (name) => {
      const folder = join(common, "worktrees", name);
      const pointer = readPointer(join(folder, "gitdir"));
      return pointer ? [dirname(resolve(folder, pointer))] : [];
    },
  );
  return [...new Set([top, ...(basename(common) === ".git" ? [dirname(common)] : []), ...linked])];
}

/** Lists the same folder in each of the repository's other checkouts that has it, the main one's first. */
export function listSiblingRoots(root: string): string[] {
  const [top, ...others] = listCheckoutTops(root);
  return others.flatMap((other) => findRealFolder(join(other, relative(top as string, root))) ?? []);
}

/**
 * Returns the same folder in the main checkout, for a workspace in a linked worktree. As git does, it takes a bare
 * repository for its own main checkout.
 */
export function findParentWorkspaceRoot(root: string): string | undefined {
  const top = findCheckoutTop(root);
  const common = top && isLinkedWorktree(top) && findGitFolders(top)?.common;
  return top && common ? findRealFolder(join(common.replace(/\/\.git$/, ""), relative(top, root))) : undefined;
}

/** Returns one name for a workspace and for its like in each worktree of the repository. */
export function nameRepository(root: string): string {
  const [top, common] = [findCheckoutTop(root), findGitFolders(root)?.common];
  return top && common ? `${common}\0${relative(top, root)}` : root;
}

function findRealFolder(path: string): string | undefined {
  return existsSync(path) ? realpathSync.native(path) : undefined;
}

/** Returns the line in one of git's small files. It looks first, because a read that throws is slow. */
function readPointer(file: string): string | undefined {
  return ignoring(["ENOENT", "ENOTDIR", "EACCES"], () =>
    statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8").trimEnd() : undefined,
  );
}
