import { SCHEMA_NAMES, type SchemaName } from "../../../shared/choices";
import { EXIT } from "../../../shared/errors";
import type { InitResult } from "../../../shared/protocol/results";
import type { CommandSpec } from "../command";
import type { Invocation } from "../invocation";
import { type Block, indented, type Report } from "../view";
import { verifyView } from "../views/plans";

const NEXT_BY_STATE: Record<InitResult["state"], string> = {
  draft: "plan verify",
  sealed: "audit",
  parked: "status",
  completed: "plan new NAME",
  retired: "plan new NAME",
};

export const SETUP_COMMANDS: CommandSpec[] = [
  {
    name: "init",
    summary: "write a starter plan from the project's test command",
    options: [
      { flags: "--command <command>", summary: "the command that proves the work, if it is not to be looked for" },
      { flags: "--task <text>", summary: "what the plan achieves" },
      { flags: "--seal", summary: "seal the plan without asking" },
      { flags: "--no-seal", summary: "leave the plan unsealed without asking" },
      { flags: "-y, --yes", summary: "answer yes to every question" },
    ],
    run: init,
  },
  {
    name: "schema",
    summary: `print a JSON Schema: ${SCHEMA_NAMES.join(", ")}`,
    args: ["<name>"],
    json: "always",
    run: async (cli) => ({ data: await cli.call("schema", { name: cli.args[0] as SchemaName }) }),
  },
];

async function init(cli: Invocation): Promise<Report> {
  const result = await cli.call("init", { command: cli.text("command"), task: cli.text("task") });
  const { file, created, commands } = result;
  let view: Block[] = [`${created ? "Wrote" : "Kept"} ${file}, which checks:`, ...indented(commands)];
  let seals = result.state === "draft" && (cli.flag("seal") ?? cli.flag("yes"));
  if (seals === undefined && cli.canAsk && cli.format !== "json" && cli.format !== "yaml") {
    await cli.print({ data: result, view });
    view = [];
    seals = await (await import("../prompts")).askYesNo("Seal it now? After that, only you can weaken it.");
  }
  const verified = seals ? await cli.callLong("plan.verify", {}) : undefined;
  const state = verified?.outcome === "PASS" ? "sealed" : result.state;
  const next = `plan-auditor ${NEXT_BY_STATE[state]}`;
  return {
    data: { ...result, state, next, warnings: verified?.warnings ?? result.warnings },
    view: [...view, ...(verified ? verifyView(verified) : []), `Next: ${next}`],
    exitCode: verified?.outcome === "FAIL" ? EXIT.failed : EXIT.ok,
  };
}
