import { EXIT, UserError } from "../../../shared/errors";
import type { CommandSpec } from "../command";
import { setupView } from "../views/worktree-setup";

const EXIT_BY_STATE = {
  done: EXIT.ok,
  failed: EXIT.failed,
  waiting: EXIT.unknown,
  running: EXIT.unknown,
  interrupted: EXIT.unknown,
};

export const SETUP_COMMAND: CommandSpec = {
  name: "worktrees setup",
  summary: "run the sealed setup command in this worktree, whatever its manifests hold (operator)",
  options: [
    { flags: "--seal", summary: "run nothing, and seal the settings' command with this checkout's manifests" },
    { flags: "--wait", summary: "only wait for the run that a new worktree gets by itself (anyone)" },
  ],
  async run(cli) {
    const seal = cli.flag("seal");
    if (seal && cli.flag("wait"))
      throw new UserError("bad_usage", "--seal runs nothing to wait for", "Leave out --wait.");
    const data = await (cli.flag("wait")
      ? cli.callLong("worktrees.await_setup", {})
      : cli.callLong("worktrees.setup", { seal }));
    return { data, view: setupView(data), exitCode: EXIT_BY_STATE[data.run?.state ?? "done"] };
  },
};
