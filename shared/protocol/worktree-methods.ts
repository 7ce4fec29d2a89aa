import { returns } from "./method";
import type { WorktreeList } from "./worktrees";

export const WORKTREE_METHODS = {
  "worktrees.list": returns<WorktreeList>()("anyone", {}),
};
