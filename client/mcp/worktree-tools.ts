import * as z from "zod";
import { worktreeCheckView, worktreesView } from "../cli/views/worktrees";
import { type Tool, tool } from "./tool";

export const WORKTREE_TOOLS: Tool[] = [
  tool({
    name: "worktrees_list",
    description:
      "Show every checkout of this repository with its branch, agents and verdict, and the files in which two would conflict, uncommitted work included. It runs no check and is quick.",
    input: z.strictObject({}),
    readsOnly: true,
    async run({ call }) {
      const list = await call("worktrees.list", {});
      return { view: worktreesView(list), warnings: list.warnings };
    },
  }),
  tool({
    name: "worktrees_check",
    description:
      "Merge the worktrees' current files in a copy and run the sealed checks there, to find changes that pass alone and break together. It changes no checkout. On a failure it runs the checks several times. This is no proof: finish with audit.",
    input: z.strictObject({
      names: z.array(z.string()).optional().describe("Worktrees' names, branches or paths. By default, all."),
    }),
    async run({ call }, input) {
      const check = await call("worktrees.check", input);
      return { view: worktreeCheckView(check), warnings: check.warnings, isRefused: check.outcome !== "PASS" };
    },
  }),
];
