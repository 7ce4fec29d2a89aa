import type { CommandSpec } from "../command";
import { worktreeCheckView, worktreesView } from "../views/worktrees";
import { SETUP_COMMAND } from "./worktree-setup";

export const WORKTREE_COMMANDS: CommandSpec[] = [
  {
    name: "worktrees list",
    summary: "show each checkout's branch, agents and verdict, and which pairs would conflict",
    async run(cli) {
      const data = await cli.callLong("worktrees.list", {});
      return { data, view: worktreesView(data) };
    },
  },
  {
    name: "worktrees check",
    summary: "merge the current files of these worktrees, or of all, in a copy, and run the sealed checks there",
    args: ["[name...]"],
    async run(cli) {
      const data = await cli.callLong("worktrees.check", { names: cli.args });
      return { data, view: worktreeCheckView(data), exitCode: data.exit_code };
    },
  },
  SETUP_COMMAND,
];
