import { EXIT, UserError } from "../../../shared/errors";
import type { Params } from "../../../shared/protocol/methods";
import { TODO_STATUSES, type TodoStatus } from "../../../shared/protocol/planner";
import type { CommandSpec, OptionSpec } from "../command";
import type { Invocation } from "../invocation";
import { TASK_OPTIONS } from "../selector";
import type { Report } from "../view";
import { draftView, notedView, scratchpadView, todoView } from "../views/planner";

const OF_OPTION: OptionSpec = { flags: "--of <agent>", summary: "this agent's, in place of your own" };

export const PLANNER_COMMANDS: CommandSpec[] = [
  {
    name: "plan draft",
    summary: "have a model plan a goal, and make the steps your todo",
    args: ["[goal]"],
    options: [
      { flags: "--actor <actor>", summary: "who plans, as namespace/name" },
      { flags: "--context <text>", summary: "what else the planner should know" },
      { flags: "--reason <text>", summary: "plan again: what has made the current plan stale" },
      { flags: "--updated-goal <text>", summary: "with --reason, the new success criterion" },
      ...TASK_OPTIONS,
    ],
    async run(cli) {
      const data = await cli.callLong("plan.draft", {
        goal: cli.args[0],
        actor: cli.text("actor"),
        context: cli.text("context"),
        reason: cli.text("reason"),
        updated_goal: cli.text("updatedGoal"),
        task: cli.text("task"),
        name: cli.text("name"),
      });
      return { data, view: draftView(data) };
    },
  },
  {
    name: "todo list",
    summary: "print the todo",
    options: [OF_OPTION],
    run: (cli) => todo(cli, { of: cli.text("of") }),
  },
  {
    name: "todo add",
    summary: "add an item",
    args: ["<title>"],
    options: [{ flags: "--to <index>", summary: "its place; by default the end" }],
    run: (cli) => todo(cli, { action: "add", title: cli.args[0], to: cli.number("to") }),
  },
  {
    name: "todo update",
    summary: "change an item; one with checks becomes done only if they pass",
    args: ["<index>"],
    options: [
      { flags: "--status <status>", summary: "its new status", choices: TODO_STATUSES },
      { flags: "--title <title>", summary: "its new title" },
    ],
    run(cli) {
      const changes = { status: cli.text<TodoStatus>("status"), title: cli.text("title") };
      return todo(cli, { action: "update", index: toIndex(cli.args[0]), ...changes });
    },
  },
  {
    name: "todo remove",
    summary: "remove an item; its checks stay sealed",
    args: ["<index>"],
    run: (cli) => todo(cli, { action: "remove", index: toIndex(cli.args[0]) }),
  },
  {
    name: "todo reorder",
    summary: "move an item",
    args: ["<index>", "<to>"],
    run: (cli) => todo(cli, { action: "reorder", index: toIndex(cli.args[0]), to: toIndex(cli.args[1]) }),
  },
  {
    name: "scratchpad read",
    summary: "print one section, or all",
    args: ["[section]"],
    options: [OF_OPTION],
    run: (cli) => scratchpad(cli, { action: "read", of: cli.text("of") }),
  },
  {
    name: "scratchpad append",
    summary: "add to a section, such as findings, errors or memory",
    args: ["<section>", "<text>"],
    run: (cli) => scratchpad(cli, { action: "append" }),
  },
  {
    name: "scratchpad replace",
    summary: "write a section anew",
    args: ["<section>", "<text>"],
    run: (cli) => scratchpad(cli, { action: "replace" }),
  },
  {
    name: "scratchpad clear",
    summary: "empty one section, or all but the memory",
    args: ["[section]"],
    run: (cli) => scratchpad(cli, { action: "clear" }),
  },
];

async function todo(cli: Invocation, params: Params<"todo">): Promise<Report> {
  const data = await cli.callLong("todo", params);
  const failure = data.refusal?.result.status === "environment_fault" ? EXIT.unknown : EXIT.failed;
  return { data, view: todoView(data), exitCode: data.refusal ? failure : EXIT.ok };
}

async function scratchpad(cli: Invocation, params: Params<"scratchpad">): Promise<Report> {
  const [section, text] = cli.args;
  const data = await cli.call("scratchpad", { ...params, section, text });
  return { data, view: params.action === "read" ? scratchpadView(data) : notedView(data) };
}

function toIndex(word: string = ""): number {
  if (/^\d+$/.test(word)) return Number(word);
  throw new UserError("bad_usage", `an index is a whole number from 1, not ${JSON.stringify(word)}`);
}
