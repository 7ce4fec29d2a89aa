// An audit asks dozens of small questions of git, and each start costs several milliseconds. In an ordinary checkout a
// file holds the answer. Everything here returns undefined where git might answer otherwise, and git is then asked.
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isSystemError } from "../../../shared/errors";
import { isCheckoutTop } from "../../../shared/location/checkouts";

/** A setting that moves the work tree, leads to other settings, or changes how refs are stored. */
const UNUSUAL_SETTING = /\[\s*(include|extensions)|\bworktree\s*=|\bbare\b(?!\s*=\s*false\s*$)/im;
const BRANCH = /^ref: refs\/heads\/(\w[\w-]*(?:[./]\w[\w-]*)*)(?<!\.lock)\n$/;
const COMMIT = /^([0-9a-f]{40})\n$/;

export interface PlainRepository {
  top: string;
  gitFolder: string;
  /** Null on a detached HEAD. */
  branch: string | null;
  /** Undefined if the branch is packed, or has no commit yet. */
  commit: string | undefined;
}

/** Describes the main checkout that holds `folder`. Returns null if git would find no repository there at all. */
export function readPlainRepository(folder: string): PlainRepository | null | undefined {
  try {
    const real = realpathSync.native(folder);
    const top = findNearest(real);
    // Git does not look past the edge of a volume.
    return top === null ? null : statSync(top).dev === statSync(real).dev ? describeCheckout(top) : undefined;
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}

/** Returns the nearest folder that git might take for a checkout, or for a bare repository. */
function findNearest(folder: string): string | null {
  if (isCheckoutTop(folder) || existsSync(join(folder, "HEAD"))) return folder;
  return folder === dirname(folder) ? null : findNearest(dirname(folder));
}

function describeCheckout(top: string): PlainRepository | undefined {
  const gitFolder = join(top, ".git");
  const has = (name: string): boolean => existsSync(join(gitFolder, name));
  // Git refuses another user's repository, unless its settings allow that one.
  const isOwnFolder = (path: string): boolean => {
    const stats = lstatSync(path);
    return stats.isDirectory() && stats.uid === process.geteuid?.();
  };
  if (![top, gitFolder].every(isOwnFolder) || !has("objects") || !has("refs") || has("commondir")) return undefined;
  if (UNUSUAL_SETTING.test(readFileSync(join(gitFolder, "config"), "latin1"))) return undefined;
  const head = readRef(gitFolder, "HEAD");
  const branch = BRANCH.exec(head)?.[1] ?? null;
  const value = branch === null ? head : readRef(gitFolder, `refs/heads/${branch}`);
  const commit = COMMIT.exec(value)?.[1];
  return commit || (branch !== null && value === "") ? { top, gitFolder, branch, commit } : undefined;
}

/** Returns a ref's file, which is empty if there is none. Git may read a link as a symbolic ref, so one is not followed. */
function readRef(gitFolder: string, name: string): string {
  const stats = lstatSync(join(gitFolder, name), { throwIfNoEntry: false });
  return stats ? (stats.isFile() && readFileSync(join(gitFolder, name), "latin1")) || "unusable" : "";
}
