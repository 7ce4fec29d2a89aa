import { MODES, type Mode, PROFILES, type Profile } from "../../../shared/choices";
import { EXIT } from "../../../shared/errors";
import { listSiblingRoots } from "../../../shared/location/checkouts";
import { stateFiles } from "../../../shared/location/workspace";
import type { Overrides, SupervisorStatus } from "../../../shared/protocol/results";
import { nameSome, quoteCommand } from "../../../shared/text";
import { Client } from "../../client";
import { loadCore } from "../../core";
import type { CommandSpec, OptionSpec } from "../command";
import { followEvents, showLog } from "../follow";
import type { Invocation } from "../invocation";
import { installUnit } from "../systemd";
import { type Block, type Report, toned } from "../view";
import { describeEvent } from "../views/events";

const FOLLOW_OPTION: OptionSpec = { flags: "-f, --follow", summary: "go on printing until interrupted" };

export const SUPERVISOR_COMMANDS: CommandSpec[] = [
  {
    name: "supervisor start",
    summary: "start the daemon, unless it is running",
    options: [
      {
        flags: "--profile <profile>",
        summary: "in place of supervisor.json's; a sealed plan keeps its own (operator)",
        choices: PROFILES,
      },
      { flags: "--mode <mode>", summary: "in place of supervisor.json's (operator)", choices: MODES },
      { flags: "--foreground", summary: "be the daemon, instead of launching it" },
    ],
    json: "piped",
    async run(cli) {
      const overrides = { profile: cli.text<Profile>("profile"), mode: cli.text<Mode>("mode") };
      return cli.flag("foreground") ? serve(cli, overrides) : start(cli, overrides);
    },
  },
  {
    name: "supervisor stop",
    summary: "stop supervising this workspace, and end the checks that are running",
    options: [{ flags: "--all", summary: "in the repository's other checkouts too" }],
    json: "piped",
    run: stop,
  },
  {
    name: "supervisor status",
    summary: "show the daemon's state; exit 1 if it is not running",
    json: "piped",
    async run(cli) {
      const data = await cli.call("supervisor.status", {});
      return { data, view: statusView(data), exitCode: data.running ? EXIT.ok : EXIT.failed };
    },
  },
  {
    name: "supervisor events",
    summary: "show the daemon's latest events",
    options: [
      FOLLOW_OPTION,
      { flags: "--type <type>", summary: "only this type or family; may be repeated", repeats: true },
    ],
    async run(cli) {
      if (cli.flag("follow")) return followEvents(cli, cli.list("type"));
      const data = await cli.call("events.recent", { types: cli.list("type") });
      return { data, view: data.map(describeEvent) };
    },
  },
  {
    name: "supervisor logs",
    summary: "show the end of the daemon's log",
    options: [FOLLOW_OPTION, { flags: "-n, --lines <n>", summary: "how many lines (default 50)" }],
    run: (cli) => showLog(cli, stateFiles(cli.client.workspace), cli.number("lines") ?? 50),
  },
  {
    name: "supervisor install",
    summary: "write a systemd user unit for this workspace",
    async run({ client }) {
      const data = installUnit(client.workspace.root, client.env);
      const enable = quoteCommand(["systemctl", "--user", "enable", "--now", data.unit]);
      return {
        data,
        view: [
          `Wrote ${data.file}`,
          "Start it now and at every login:",
          "  systemctl --user daemon-reload",
          `  ${enable}`,
        ],
      };
    },
  },
];

async function start(cli: Invocation, overrides: Overrides): Promise<Report> {
  const data = await cli.asOperator(() => cli.client.start(overrides));
  const notes = overrides.profile ? ["A plan that is sealed already keeps the profile that it was sealed with."] : [];
  return { data, view: statusView(data), notes };
}

async function stop(cli: Invocation): Promise<Report> {
  const { stopDaemon } = await import("../../lifecycle");
  const { client } = cli;
  const { root } = client.workspace;
  const others = cli.flag("all") ? listSiblingRoots(root) : [];
  const pids = await Promise.all(others.map((dir) => new Client({ dir, env: client.env }).stop()));
  const { pid = pids.find(Boolean), stillServing } = await stopDaemon(client);
  const data = { state: "stopped", running: false, workspace: root, pid, still_serving: stillServing };
  if (stillServing.length === 0)
    return { data, view: [pid ? `Stopped the daemon (pid ${pid}).` : "The daemon was not running."] };
  const view = [
    `Stopped supervising ${root}. The daemon (pid ${pid}) still serves ${nameSome(stillServing)}.`,
    "To stop it altogether: plan-auditor supervisor stop --all",
  ];
  return { data, view };
}

async function serve(cli: Invocation, overrides: Overrides): Promise<undefined> {
  const { client } = cli;
  // A daemon of another build has to make way first.
  const running = await client.call("supervisor.status", {});
  if (running.running && running.version !== client.caller.version) await client.stop();
  await client.close();
  const daemon = await (await loadCore()).serve(client.workspace.root);
  try {
    await cli.print(await start(cli, overrides));
  } catch (error) {
    await daemon?.stop("the start was refused");
    throw error;
  }
  await client.close();
  await daemon?.stopped;
  return undefined;
}

function statusView({
  running,
  state,
  pid,
  workspace,
  profile,
  mode,
  watcher,
  gate_outcome,
  socket,
}: SupervisorStatus): Block[] {
  if (!running) {
    const how = state === "stale" ? "ended without stopping" : "is not running";
    return [toned("warn", `The daemon for ${workspace} ${how}.`), "Start it: plan-auditor supervisor start"];
  }
  return [
    toned("good", `Supervising ${workspace} (pid ${pid}).`),
    `  profile ${profile}, mode ${mode}, watcher ${watcher?.state}${gate_outcome ? `, last verdict ${gate_outcome}` : ""}`,
    toned("dim", `  socket ${socket}`),
  ];
}
