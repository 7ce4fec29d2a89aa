import type { WORKTREE_METHODS } from "../../../shared/protocol/worktree-methods";
import { checkWorktrees } from "../../workflow/worktrees/check";
import { listWorktrees } from "../../workflow/worktrees/list";
import type { Handlers } from "./types";

export const WORKTREE_HANDLERS: Pick<Handlers, keyof typeof WORKTREE_METHODS> = {
  "worktrees.list": listWorktrees,
  "worktrees.check": checkWorktrees,
};
