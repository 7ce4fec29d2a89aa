// The two commands that serve every plan, whatever parts it has.
import type { Params } from "../../../shared/protocol/methods";
import type { PlanSummary } from "../../../shared/protocol/review";
import { PHASES, type Phase, RUN_STATES, type RunState } from "../../../shared/protocol/runs";
import type { CommandSpec } from "../command";
import type { Invocation } from "../invocation";
import { eitherOf, SELECTOR_OPTIONS, selectorOf, takeDir } from "../selector";
import { activePlansView, type IdText, planListView, shortIds } from "../views/plan-lists";
import { planStatusView } from "../views/review";

const SELECTING_VARIABLES = ["PLAN_AUDITOR_TASK_ID", "LEGATO_TASK_ID", "PLAN_AUDITOR_PLAN_NAME", "LEGATO_PLAN_NAME"];

export const PLAN_LIST_COMMANDS: CommandSpec[] = [
  {
    name: "plan list",
    summary: "list every plan, or those whose name or title matches a regular expression",
    args: ["[regex]"],
    options: [
      { flags: "-n, --namespace <namespace>", summary: "only the runs in this namespace" },
      { flags: "--phase <phase>", summary: "only the runs in this phase", choices: PHASES },
      { flags: "--state <state>", summary: "only the runs in this state", choices: RUN_STATES },
      { flags: "--processing-state <state>", summary: "the same as --state", choices: RUN_STATES },
      { flags: "-p, --project <name>", summary: "only the runs on this project" },
      { flags: "--action <name>", summary: "only the runs of this action" },
      { flags: "--task <id>", summary: "only this task's plans" },
      { flags: "--queue", summary: "only those that are proposed or sent back" },
    ],
    async run(cli) {
      const filters = {
        pattern: takeDir(cli, cli.args[0]),
        namespace: cli.text("namespace"),
        phase: cli.text<Phase>("phase"),
        state: eitherOf("states", cli.text<RunState>("state"), cli.text<RunState>("processingState")),
        project: cli.text("project"),
        action: cli.text("action"),
        task: cli.text("task"),
        queue: cli.flag("queue"),
      };
      const { data, idText } = await listPlans(cli, filters);
      return { data, view: planListView(data, filters, idText) };
    },
  },
  {
    name: "plan status",
    summary: "show where one plan stands, or list the active ones",
    args: ["[plan]"],
    options: SELECTOR_OPTIONS,
    async run(cli) {
      const selector = selectorOf(cli, cli.args[0]);
      if (hasAny(selector) || SELECTING_VARIABLES.some((name) => process.env[name])) {
        const data = await cli.call("plan.status", selector);
        return { data, view: planStatusView(data) };
      }
      const { data, idText } = await listPlans(cli, { active: true });
      return { data, view: activePlansView(data, idText) };
    },
  },
];

async function listPlans(
  cli: Invocation,
  filters: Params<"plan.list">,
): Promise<{ data: PlanSummary[]; idText: IdText }> {
  const data = await cli.call("plan.list", filters);
  if (cli.format !== "rich" && cli.format !== "table") return { data, idText: (id) => id };
  // A short id must also differ from those of the plans that are not listed.
  return { data, idText: shortIds(hasAny(filters) ? await cli.call("plan.list", {}) : data) };
}

function hasAny(values: object): boolean {
  return Object.values(values).some((value) => value !== undefined);
}
