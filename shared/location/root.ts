import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ignoring, UserError } from "../errors";
import { LIMITS } from "../limits";
import { findParentWorkspaceRoot, isCheckoutTop, isLinkedWorktree } from "./checkouts";
import { type Environment, expandHome, realPathOfFuture, SANDBOX_OWNER_FILE, sandboxHomes, stateHome } from "./home";

export const CONTROL_DIR = ".plan-auditor";

/** The real path of the workspace: `dir` when given, else the one that `cwd` lies in. */
export function findRoot(dir: string | undefined, cwd: string, env: Environment): string {
  if (dir === undefined) return searchUpwards(realpathSync.native(cwd), env);
  const path = resolve(cwd, expandHome(dir, env));
  if (!isDirectory(path)) {
    const hint = "Give the workspace's folder, or leave it out. To name a plan, use --plan NAME.";
    throw new UserError("bad_usage", `${path} is not a folder`, hint);
  }
  return realpathSync.native(path);
}

/** Returns the workspace that holds an absolute path, or would hold it once it is made. */
export function findHoldingRoot(path: string, env: Environment): string {
  let existing = resolve(path.slice(0, LIMITS.pathBytes));
  while (!existsSync(existing)) existing = dirname(existing);
  const real = realPathOfFuture(existing);
  return searchUpwards(isDirectory(real) ? real : dirname(real), env);
}

function searchUpwards(start: string, env: Environment): string {
  const owner = ownerOfSandbox(start, env);
  if (owner) return owner;
  const home = stateHome(env);
  let gitRoot: string | undefined;
  for (let folder = start; ; folder = dirname(folder)) {
    // No folder that holds the state can be a workspace, so a stray control folder up there claims nothing below it.
    if (isDirectory(join(folder, CONTROL_DIR)) && !isInside(folder, home)) return folder;
    if (isCheckoutTop(folder)) {
      if (isLinkedWorktree(folder)) return findRootInWorktree(folder, start);
      gitRoot ??= folder;
    }
    if (folder === dirname(folder)) return gitRoot ?? start;
  }
}

/** A control folder that is not committed lies only in the main checkout, and marks the same place in a worktree. */
function findRootInWorktree(top: string, start: string): string {
  const main = start === top ? undefined : findParentWorkspaceRoot(top);
  for (let folder = start; main && folder !== top; folder = dirname(folder))
    if (isDirectory(join(main, folder.slice(top.length), CONTROL_DIR))) return folder;
  return top;
}

/** A run's sandbox is no workspace of its own. */
function ownerOfSandbox(folder: string, env: Environment): string | undefined {
  const home = sandboxHomes(stateHome(env)).find((each) => isInside(each, folder));
  if (!home) return undefined;
  const file = join(home, folder.slice(home.length).split("/")[1] ?? "", SANDBOX_OWNER_FILE);
  const owner = ignoring(["ENOENT"], () => readFileSync(file, "utf8"));
  return owner !== undefined && isDirectory(owner) ? owner : undefined;
}

export function isDirectory(path: string): boolean {
  const stats = ignoring(["ENOTDIR", "ELOOP", "ENAMETOOLONG", "EACCES"], () =>
    statSync(path, { throwIfNoEntry: false }),
  );
  return stats?.isDirectory() ?? false;
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}
