import { isLinkedWorktree } from "../../../shared/location/checkouts";
import { CONTROL_DIR, isInside } from "../../../shared/location/root";
import { runGit } from "../../storage/workspace/git";
import { ALWAYS_IGNORED, IgnoreRules } from "../../storage/workspace/ignore-rules";
import { toByteString } from "../../storage/workspace/names";
import { listAncestors } from "../../storage/workspace/tree";
import type { FileChange } from "./protocol";

/** Keeps the watcher to what can move a verdict. */
export class WatchFilter {
  private readonly rules: IgnoreRules;
  /** Files that git tracks although a rule matches them, and their folders, as byte strings. */
  private readonly tracked: Set<string>;

  constructor(private readonly root: string) {
    this.rules = new IgnoreRules(root);
    const excludes = ALWAYS_IGNORED.map((name) => `--exclude=${name}`);
    const { stdout } = runGit(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard", ...excludes);
    const files = stdout.toString("latin1").split("\0").slice(0, -1);
    this.tracked = new Set(files.flatMap((file) => [file, ...listAncestors(file)]));
  }

  ignores(path: string, isFolder: boolean): boolean {
    if (path === "" || isInside(CONTROL_DIR, path)) return false;
    const bytes = toByteString(path);
    if (this.tracked.has(bytes)) return false;
    return (
      this.rules.ignores(bytes, isFolder) ||
      listAncestors(bytes).some((folder) => this.tracked.has(folder) && this.rules.ignores(folder, true)) ||
      (isFolder && this.isWorktree(path))
    );
  }

  /** Drops the changes inside linked worktrees. A folder may be watched before git has made it one. */
  dropWorktreeChanges(changes: FileChange[]): FileChange[] {
    const folders = new Set(changes.flatMap(({ path }) => listAncestors(path)));
    const worktrees = [...folders].filter((folder) => this.isWorktree(folder));
    return changes.filter(({ path }) => !worktrees.some((worktree) => isInside(worktree, path)));
  }

  private isWorktree(folder: string): boolean {
    return isLinkedWorktree(`${this.root}/${folder}`);
  }
}
