import * as z from "zod";
import { path, returns } from "./method";
import type { SetupResult } from "./setup";
import type { WorktreeCheck, WorktreeList } from "./worktrees";

export const WORKTREE_METHODS = {
  "worktrees.list": returns<WorktreeList>()("anyone", {}),
  /** Each of `names` is a worktree's name, its branch, or its path from the caller's folder. */
  "worktrees.check": returns<WorktreeCheck>()("anyone", { names: z.array(path).max(1000).default([]) }),
  "worktrees.setup": returns<SetupResult>()("operator", { seal: z.boolean().default(false) }),
  "worktrees.await_setup": returns<SetupResult>()("anyone", {}),
};
