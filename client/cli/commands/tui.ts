import { join } from "node:path";
import { UserError } from "../../../shared/errors";
import type { CommandSpec } from "../command";
import { isTerminal } from "../terminal";

export const TUI_COMMAND: CommandSpec = {
  name: "tui",
  summary: "watch agents, claims and plans, and review plans, in this terminal (operator)",
  async run(cli) {
    await cli.call("operator.check", { action: "tui" });
    if (!isTerminal(process.stdin) || !isTerminal(process.stdout)) {
      throw new UserError(
        "bad_usage",
        "tui needs a terminal for both its input and its output",
        "Run it with no pipe or redirection, and a TERM other than dumb. In a script, use plan-auditor plan show --json.",
      );
    }
    const { loadTui }: typeof import("../../tui/loader") = require(join(__dirname, "tui-loader.cjs"));
    await (await loadTui()).runTui(cli.client, cli.signal);
    return undefined;
  },
};
