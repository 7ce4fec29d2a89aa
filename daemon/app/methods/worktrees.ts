import type { WORKTREE_METHODS } from "../../../shared/protocol/worktree-methods";
import { awaitSetup, reportSetup, runSetupNow } from "../../proof/setup/setup";
import { checkWorktrees } from "../../workflow/worktrees/check";
import { listWorktrees } from "../../workflow/worktrees/list";
import { sealSetup } from "../../workflow/worktrees/seal-setup";
import type { Handlers } from "./types";

export const WORKTREE_HANDLERS: Pick<Handlers, keyof typeof WORKTREE_METHODS> = {
  "worktrees.list": listWorktrees,
  "worktrees.check": checkWorktrees,
  "worktrees.setup": async (call, { seal }) => {
    if (seal) return { run: null, advice: null, log: null, seal: await sealSetup(call) };
    await runSetupNow(call);
    return reportSetup(call.services);
  },
  "worktrees.await_setup": async (call) => {
    await awaitSetup(call);
    return reportSetup(call.services);
  },
};
