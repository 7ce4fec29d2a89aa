// Why a run did what it did, and how to make it do otherwise.
import { EXIT } from "../../../shared/errors";
import type { CommandSpec } from "../command";
import { confirm, YES_OPTION } from "../confirm";
import type { Invocation } from "../invocation";
import type { Report } from "../view";
import { correctionView, explanationView, impactView, treeView } from "../views/run-decisions";
import { exitCodeOfRun } from "../views/runs";

const MODES = ["revert", "append"] as const;

export const RUN_DECISION_COMMANDS: CommandSpec[] = [
  {
    name: "plan tree",
    summary: "draw a run's decisions",
    args: ["<plan>"],
    options: [
      { flags: "--show-superseded", summary: "also those that a correction replaced" },
      { flags: "--depth <levels>", summary: "at most this many levels; 0, the default, is all" },
    ],
    async run(cli) {
      const options = { superseded: cli.flag("showSuperseded"), depth: cli.number("depth") };
      const data = await cli.call("plan.tree", { plan: cli.arg(0), ...options });
      return { data, view: treeView(data, cli.format === "table") };
    },
  },
  {
    name: "plan explain",
    summary: "explain one decision of a run, with its alternatives",
    args: ["<decision>"],
    options: [
      { flags: "--show-context", summary: "also what the actor was given" },
      { flags: "--show-reasoning", summary: "also the rationale and the actor's reasoning" },
    ],
    async run(cli) {
      const options = { context: cli.flag("showContext"), reasoning: cli.flag("showReasoning") };
      const data = await cli.call("plan.explain", { decision: cli.arg(0), ...options });
      return { data, view: explanationView(data) };
    },
  },
  {
    name: "plan correct",
    summary: "correct a decision of a run with new guidance",
    args: ["<decision>"],
    options: [
      {
        flags: "--mode <mode>",
        summary: "revert runs again from the decision; append only adds the guidance",
        choices: MODES,
        required: true,
      },
      { flags: "-g, --guidance <text>", summary: "what should be decided instead" },
      { flags: "--dry-run", summary: "only show the impact" },
      YES_OPTION,
    ],
    run: correct,
  },
];

async function correct(cli: Invocation): Promise<Report> {
  const mode = cli.text<(typeof MODES)[number]>("mode") ?? "append";
  const params = { decision: cli.arg(0), mode, guidance: cli.text("guidance"), dry_run: cli.flag("dryRun") };
  if (mode === "revert" && !params.dry_run && !cli.flag("yes")) {
    const preview = await cli.call("plan.correct", { ...params, dry_run: true });
    params.decision = preview.decision_id;
    if (!(await confirm(cli, `Revert decision ${preview.decision_id} and run again?`, impactView(preview))))
      return { data: preview, view: ["Nothing was reverted."], exitCode: EXIT.refused };
  }
  const data = await cli.callLong("plan.correct", params);
  // Appending runs nothing, so an earlier error of the run is not its failure.
  const exitCode = mode === "revert" && data.run ? exitCodeOfRun(data.run) : EXIT.ok;
  return {
    data: { ...data, warnings: [...new Set([...data.warnings, ...(data.run?.warnings ?? [])])] },
    view: correctionView(data),
    exitCode,
  };
}
