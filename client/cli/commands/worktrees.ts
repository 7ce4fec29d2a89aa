import type { CommandSpec } from "../command";
import { worktreesView } from "../views/worktrees";

export const WORKTREE_COMMANDS: CommandSpec[] = [
  {
    name: "worktrees list",
    summary: "show each checkout's branch, agents and verdict, and which pairs would conflict",
    async run(cli) {
      const data = await cli.callLong("worktrees.list", {});
      return { data, view: worktreesView(data) };
    },
  },
];
