// What agents' hosts run, and the operator's way to switch it off.

import { HOSTS } from "../../../shared/choices";
import { UserError } from "../../../shared/errors";
import { findRoot } from "../../../shared/location/root";
import type { CommandSpec } from "../command";
import { parseDuration } from "../duration";
import type { Invocation } from "../invocation";
import { stdout } from "../stdout";
import { toned } from "../view";

export const HOSTING_COMMANDS: CommandSpec[] = [
  {
    name: "pause",
    summary: "have the hooks allow everything for a while; verdicts do not change (operator)",
    options: [
      { flags: "--for <time>", summary: "how long, such as 30m or 2h; by default 1h" },
      { flags: "--end", summary: "end the pause now" },
      { flags: "--reason <text>", summary: "why, for the record" },
    ],
    async run(cli) {
      const data = await cli.call("pause", { seconds: secondsOfPause(cli), reason: cli.text("reason") });
      if (!data.paused_until) return { data, view: [toned("good", "The hooks are in force.")] };
      const view = [toned("warn", `The hooks allow everything until ${data.paused_until}.`)];
      return { data, view: [...view, "End it sooner with: plan-auditor pause --end"] };
    },
  },
  {
    name: "hook",
    summary: `answer one event, read from stdin, of ${HOSTS.join(", ")}`,
    args: ["<host>", "[event]"],
    firstArgs: HOSTS,
    options: [
      { flags: "--installed", summary: "act only in the repositories in which hooks install ran for this host" },
      { flags: "--user", summary: "act in those, and in the ones in which you have sealed a plan" },
      { flags: "--within <dir>", summary: "act only in this workspace and its worktrees" },
    ],
    // Reached only when an option comes before the command's name.
    async run(cli) {
      const options = ["dir", "within"].flatMap((name) => (cli.text(name) ? `--${name}=${cli.text(name)}` : []));
      const flags = ["installed", "user"].flatMap((name) => (cli.flag(name) ? `--${name}` : []));
      await (await import("../../hooks/run")).runHook([...cli.args, ...options, ...flags]);
      return undefined;
    },
  },
  {
    name: "mcp",
    summary: "serve an agent's tools over the Model Context Protocol, on stdin and stdout",
    options: [{ flags: "--user", summary: "offer no tools unless you have sealed a plan or installed hooks here" }],
    async run(cli) {
      const root = findRoot(cli.dir, process.cwd(), process.env);
      await (await import("../../mcp/server")).serveMcp(root, stdout(), cli.signal, cli.flag("user"));
      return undefined;
    },
  },
];

function secondsOfPause(cli: Invocation): number {
  const time = cli.text("for");
  if (cli.flag("end") && time !== undefined) throw new UserError("bad_usage", "give --for or --end, not both");
  if (cli.flag("end") || time === "0") return 0;
  return parseDuration(time ?? "1h", "--for");
}
