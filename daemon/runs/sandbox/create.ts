// Runs in the copies worker. A sandbox is a project's working files, uncommitted and ignored ones too, somewhere else.
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../../../shared/errors";
import { shortHash } from "../../../shared/location/identity";
import { isInside } from "../../../shared/location/root";
import type { RunDetail } from "../../../shared/protocol/runs";
import { copyTree } from "../../scratch/copy";
import { linkSurroundings } from "../../scratch/surroundings";
import { explainingScanErrors } from "../../workspace/fingerprint";
import { git, gitLine, resolveCommit } from "../../workspace/git";
import { ALWAYS_IGNORED } from "../../workspace/ignore-rules";

export interface SandboxRequest {
  /** Will hold all of them. */
  folder: string;
  /** The projects' folders. */
  roots: string[];
  /** An actor will write in them. */
  isForWork?: boolean;
}

export type Sandbox = Omit<RunDetail["sandbox_refs"][number], "project">;

/** One for each root, in place of any that were there. Projects of one repository share its worktree. */
export function createSandboxes({ folder, roots, isForWork = false }: SandboxRequest): Sandbox[] {
  removeSandboxes({ folder, roots });
  const repositories = roots.map((root) => repositoryOf(root, folder));
  const tops = [...new Set(roots.map((root, index) => repositories[index] ?? root))];
  for (const top of tops) {
    const copy = copyOf(top, folder);
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    if (repositories.includes(top)) addWorktree(top, copy);
    // A project that reaches for another beside it gets that one's sandbox.
    for (const other of tops.filter((each) => each !== top && dirname(each) === dirname(top)))
      symlinkSync(copyOf(other, folder), join(dirname(copy), basename(other)));
    linkSurroundings(top, dirname(top), dirname(dirname(copy)));
    explainingScanErrors(() => copyTree(top, copy, isForWork));
    if (isForWork && repositories.includes(top)) commitUncommitted(copy);
  }
  return roots.map((root, index) => {
    const top = repositories[index] ?? root;
    const path = join(copyOf(top, folder), relative(top, root));
    mkdirSync(path, { recursive: true });
    return { path, kind: repositories[index] ? "git_worktree" : "filesystem_copy" };
  });
}

export function removeSandboxes({ folder, roots }: SandboxRequest): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  // By name, since `git worktree prune` would also forget the user's worktrees on a disk that is not mounted.
  for (const top of roots.flatMap((root) => (existsSync(root) && repositoryOf(root, folder)) || []))
    git(top, "worktree", "remove", "--force", "--force", copyOf(top, folder));
}

function copyOf(top: string, folder: string): string {
  return join(folder, shortHash(top).slice(0, 8), "w", basename(top));
}

/** Undefined unless the project is part of a repository that has a commit. */
function repositoryOf(root: string, folder: string): string | undefined {
  const top = gitLine(root, "rev-parse", "--show-toplevel");
  if (!top || isInside(top, folder) || !resolveCommit(root, "HEAD")) return undefined;
  return top === root || git(root, "check-ignore", "--quiet", "--no-index", root).status === 1 ? top : undefined;
}

/** Detached, so that it leaves no branch. With no checkout, which would run the repository's hooks and filters. */
function addWorktree(repository: string, copy: string): void {
  const added = git(repository, "worktree", "add", "--force", "--detach", "--no-checkout", copy, "HEAD");
  const { status, stderr } = added.status === 0 ? git(copy, "read-tree", "HEAD") : added;
  if (status !== 0)
    throw new UserError(
      "scan_failed",
      `git cannot make a worktree of ${repository}: ${stderr}`,
      "Mend the repository.",
    );
}

/** Otherwise an actor's `git stash` or `git reset --hard` would take the user's work away, and the apply would follow it. */
function commitUncommitted(copy: string): void {
  git(
    copy,
    "add",
    "--all",
    "--",
    ".",
    ...ALWAYS_IGNORED.flatMap((name) => [name, `${name}/**`]).map((glob) => `:(exclude,glob)**/${glob}`),
  );
  const tree = gitLine(copy, "write-tree");
  if (!tree || tree === gitLine(copy, "rev-parse", "HEAD^{tree}")) return;
  const identity = ["-c", "user.name=plan-auditor", "-c", "user.email=plan-auditor@localhost"];
  const commit = gitLine(
    copy,
    ...identity,
    "commit-tree",
    "--no-gpg-sign",
    "-p",
    "HEAD",
    "-m",
    "Uncommitted work",
    tree,
  );
  if (commit) git(copy, "-c", "core.hooksPath=/dev/null", "update-ref", "--no-deref", "HEAD", commit);
}
