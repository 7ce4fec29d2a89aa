import { existsSync, rmSync } from "node:fs";
import { LIMITS } from "../../../shared/limits";
import { isInside } from "../../../shared/location/root";
import type { Workspace } from "../../../shared/location/workspace";
import { forgetWorktree, listRepositoryWorkspaces } from "../../state/context/repository-workspaces";
import { readGitLine } from "../../storage/workspace/git";

const DAY_MS = 86_400_000;

/** Removes the state of each worktree that was gone for longer than the journal keeps a change, at `nowMs`. */
export function pruneRemovedWorktrees(here: Workspace, nowMs: number): void {
  const beforeMs = nowMs - LIMITS.journalDays * DAY_MS;
  const due = listRepositoryWorkspaces(here).filter(({ removedMs = nowMs }) => removedMs < beforeMs);
  const locked = due.length > 0 ? listLockedAndMissing(here.root) : [];
  for (const { workspace } of due.filter((each) => !locked.some((top) => isInside(top, each.workspace.root)))) {
    rmSync(workspace.stateDir, { recursive: true, force: true });
    forgetWorktree(here, workspace.id);
  }
}

/** A worktree on a disk that is not always mounted is locked, so that git keeps it. */
function listLockedAndMissing(root: string): string[] {
  const entries = (readGitLine(root, "worktree", "list", "--porcelain") ?? "").split("\n\n");
  const tops = entries.flatMap((entry) => (/^locked\b/m.test(entry) && /^worktree (.+)/.exec(entry)?.[1]) || []);
  return tops.filter((top) => !existsSync(top));
}
