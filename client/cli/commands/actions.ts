import { LIMITS } from "../../../shared/limits";
import type { CommandSpec } from "../command";
import { toned } from "../view";
import * as views from "../views/actions";

export const ACTION_COMMANDS: CommandSpec[] = [
  {
    name: "action create",
    summary: "check an action's file, and copy it into .plan-auditor/actions/",
    options: [
      { flags: "-c, --config <file>", summary: "the action as YAML or JSON, or - for stdin", required: true },
      { flags: "--replace", summary: "replace the action of the same name" },
    ],
    async run(cli) {
      const config = cli.text("config") ?? "";
      // UTF-16 takes twice the room. The daemon counts the bytes as UTF-8.
      const source = await (await import("../read-input")).readInput(config, 2 * LIMITS.actionBytes);
      const file = config === "-" ? "stdin" : config;
      const data = await cli.call("action.create", { source, file, replace: cli.flag("replace") });
      return { data, view: [toned("good", `Action ${data.name} is in ${data.file}.`), views.usage(data)] };
    },
  },
  {
    name: "action list",
    summary: "list the actions",
    options: [{ flags: "--all", summary: "the archived ones too" }],
    async run(cli) {
      const data = await cli.call("action.list", { all: cli.flag("all") });
      return { data, view: views.actionListView(data) };
    },
  },
  {
    name: "action show",
    summary: "show an action's arguments, checks and invariants",
    args: ["<action>"],
    async run(cli) {
      const data = await cli.call("action.show", { name: cli.arg(0) });
      return { data, view: views.actionView(data) };
    },
  },
  {
    name: "action archive",
    summary: "keep an action, but make no more plans from it",
    args: ["<action>"],
    options: [{ flags: "--undo", summary: "make it available again" }],
    async run(cli) {
      const data = await cli.call("action.archive", { name: cli.arg(0), undo: cli.flag("undo") });
      return { data, view: [`Action ${data.name} is ${data.state}.`] };
    },
  },
  {
    name: "project add",
    summary: "name a folder, so that runs can work on it",
    args: ["<name>", "<folder>"],
    async run(cli) {
      const [name = "", folder = ""] = cli.args;
      const data = await cli.call("project.add", { name, dir: folder });
      return { data, view: [toned("good", `Project ${data.name} is ${data.path}.`)] };
    },
  },
  {
    name: "project list",
    summary: "list the projects",
    async run(cli) {
      const data = await cli.call("project.list", {});
      return { data, view: views.projectListView(data) };
    },
  },
  {
    name: "project remove",
    summary: "forget a project, and leave its folder as it is",
    args: ["<name>"],
    async run(cli) {
      const data = await cli.call("project.remove", { name: cli.arg(0) });
      return { data, view: [`Project ${data.name} is removed. Its files are untouched.`] };
    },
  },
];
