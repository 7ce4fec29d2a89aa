// Python runs cached bytecode in place of any source that has the size and time noted in it. This file runs in a
// worker.
import { existsSync, unlinkSync } from "node:fs";
import { posix } from "node:path";
import { isSystemError } from "../../../shared/errors";
import { isLinkedWorktree } from "../../../shared/location/checkouts";
import { runGit } from "../../storage/workspace/git";
import { toSystemPath, toText } from "../../storage/workspace/names";
import { classifyFolder, type Entry, listEntries } from "../../storage/workspace/tree";

const NOT_THE_PROJECTS = /(^|\/)(\.[^/]*|node_modules|site-packages)$/;

/**
 * Removes the bytecode of the project's own code, which Python makes again. That of installed packages stays.
 * Returns false if some is left, since git tracks it or it cannot be removed.
 */
export function removeBytecode({ root }: { root: string }): boolean {
  const { caches, checkouts } = findCaches(root);
  if (caches.length === 0) return true;
  const tracksBytecode = (checkout: string): boolean =>
    runGit(posix.join(root, toText(checkout)), "ls-files", "--", "*__pycache__*").stdout.length > 0;
  if (caches.some(({ kind }) => kind !== "folder") || checkouts.some(tracksBytecode)) return false;
  try {
    for (const { path } of caches.flatMap((cache) => listEntries(root, cache.path)))
      if (path.endsWith(".pyc")) unlinkSync(toSystemPath(root, path));
    return true;
  } catch (error) {
    if (isSystemError(error)) return false;
    throw error;
  }
}

/** Returns each __pycache__ that lies beside source, and the repositories that may track one. */
function findCaches(root: string): { caches: Entry[]; checkouts: string[] } {
  const [folders, checkouts, caches] = [[""], [""], [] as Entry[]];
  for (const folder of folders) {
    const entries = listEntries(root, folder);
    const names = entries.map(({ path }) => posix.basename(path));
    if (folder !== "" && classifyFolder(root, folder, names) !== "plain") continue;
    if (folder !== "" && existsSync(toSystemPath(root, `${folder}/.git`))) {
      if (isLinkedWorktree(posix.join(root, toText(folder)))) continue;
      checkouts.push(folder);
    }
    for (const [at, entry] of entries.entries()) {
      if (names[at] !== "__pycache__") {
        if (entry.kind === "folder" && !NOT_THE_PROJECTS.test(entry.path)) folders.push(entry.path);
      } else if (names.some((name) => name.endsWith(".py"))) caches.push(entry);
    }
  }
  return { caches, checkouts };
}

declare module "../../base/workers/workers" {
  interface Tasks {
    removeBytecode: typeof removeBytecode;
  }
}
