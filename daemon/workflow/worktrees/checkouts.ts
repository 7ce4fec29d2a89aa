// The checkouts of a repository, and the names that they go by.
import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { UserError } from "../../../shared/errors";
import { findCheckoutTop, findGitFolders, isCheckoutTop, isLinkedWorktree } from "../../../shared/location/checkouts";
import { realPathOfFuture } from "../../../shared/location/home";
import { isInside } from "../../../shared/location/root";
import type { Workspace } from "../../../shared/location/workspace";
import type { WorktreeInfo } from "../../../shared/protocol/worktrees";
import { nameSome, oneLine } from "../../../shared/text";
import { nameCheckout } from "../../state/context/places";
import { listSupervisorPaths } from "../../storage/scratch/surroundings";
import { runGitAsync } from "../../storage/workspace/git";
import { readGitFile } from "../../storage/workspace/remote-refs";

/** Without `-z`, which git has only from 2.36 on. A path may hold a line break. */
const ENTRY = /^worktree ([^\0]+?)\n(?:bare|HEAD (\w+))\n((?:.+\n)*)\n/gm;
const OPERATIONS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
] as const;

export interface Checkout extends Pick<WorktreeInfo, "name" | "branch" | "head" | "operation"> {
  top: string;
  /** The workspace's folder in it. Another branch may lack it. */
  root: string;
  /** Holds its HEAD and index. */
  gitFolder: string;
  isMain: boolean;
  isLocked: boolean;
}

export interface Checkouts {
  /** The main one first. None outside a repository. */
  present: Checkout[];
  /** The paths of the worktrees that git knows, and whose folders are gone. */
  missing: string[];
}

export async function readCheckouts(workspace: Workspace): Promise<Checkouts> {
  const ownTop = findCheckoutTop(workspace.root);
  const { stdout } = await runGitAsync({}, workspace.root, ["worktree", "list", "--porcelain"]);
  // The sandboxes that release 0.1.0 made for runs are worktrees.
  const ours = listSupervisorPaths(workspace);
  const [present, missing]: [Omit<Checkout, "name">[], string[]] = [[], []];
  for (const [at, [, listed = "", head, details = ""]] of [...stdout.toString().matchAll(ENTRY)].entries()) {
    // For a submodule, or a separate git folder, git gives that folder as the main checkout.
    const path = at === 0 && ownTop && !isLinkedWorktree(ownTop) ? ownTop : listed;
    if (!head || ours.some((folder) => isInside(folder, path))) continue;
    const gitFolder = isCheckoutTop(path) ? findGitFolders(path)?.own : undefined;
    if (!gitFolder && at > 0) missing.push(path);
    if (!gitFolder) continue;
    const top = realpathSync.native(path);
    const rebased = ["rebase-merge", "rebase-apply"].map((folder) => readGitFile(gitFolder, `${folder}/head-name`));
    present.push({
      top,
      root: join(top, ownTop ? relative(ownTop, workspace.root) : ""),
      gitFolder,
      branch: /^(?:branch )?refs\/heads\/(.+)$/m.exec([details, ...rebased].join("\n"))?.[1] ?? null,
      head: /^0+$/.test(head) ? null : head,
      operation: OPERATIONS.find(([file]) => existsSync(join(gitFolder, file)))?.[1] ?? null,
      isMain: at === 0,
      isLocked: /^locked\b/m.test(details),
    });
  }
  const tops = present.map(({ top }) => top);
  return { present: present.map((each) => ({ ...each, name: nameCheckout(each.top, tops) })), missing };
}

/** Returns the checkout that a name, a branch or a path from `cwd` means, in that order. Throws if there is none. */
export function selectCheckout(checkouts: Checkout[], word: string, cwd: string): Checkout {
  const isAtPath = ({ top, root }: Checkout): boolean => [top, root].includes(realPathOfFuture(resolve(cwd, word)));
  const found =
    checkouts.find(({ name }) => name === word) ??
    checkouts.find(({ branch }) => branch === word) ??
    checkouts.find(isAtPath);
  if (found) return found;
  throw new UserError(
    "bad_usage",
    `there is no worktree ${JSON.stringify(oneLine(word, 200))}`,
    `Give its name, branch or path. The names here: ${nameSome(checkouts.map(({ name }) => name)) || "none"}.`,
  );
}
