// Where the person reads and decides.

import { join } from "node:path";
import { UserError } from "../../../shared/errors";
import type { CommandSpec } from "../command";
import { stdout } from "../stdout";
import { isTerminal } from "../terminal";

export const APP_COMMANDS: CommandSpec[] = [
  {
    name: "ui",
    summary: "open the web app (operator)",
    options: [
      { flags: "--no-open", summary: "only print the address" },
      { flags: "--port <port>", summary: "listen on this port; by default the last one, else any" },
      { flags: "--stop", summary: "stop serving it, and void its token" },
    ],
    async run(cli) {
      if (cli.flag("stop")) {
        const data = await cli.call("ui.close", {});
        return {
          data,
          view: [data.closed ? "The web app is closed, and its token is void." : "The web app was not open."],
        };
      }
      const port = cli.number("port");
      await cli.call("operator.check", { action: "ui" });
      await cli.client.start();
      const data = await cli.call("ui.open", { port });
      if (cli.flag("open") && !cli.printsData) await (await import("../browser")).openBrowser(data.url);
      return { data, view: [data.url], notes: ["The address holds your token: keep it from your agents."] };
    },
  },
  {
    name: "tui",
    summary: "watch agents, claims and plans, and review plans, in this terminal (operator)",
    async run(cli) {
      await cli.call("operator.check", { action: "tui" });
      if (!isTerminal(process.stdin) || !isTerminal(stdout())) {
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
  },
];
