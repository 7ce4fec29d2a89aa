import { EXIT } from "../../../shared/errors";
import { bindFailure, conflictsOf } from "../../../shared/issue-planning";
import { printable } from "../../../shared/printable";
import type { Planning } from "../../../shared/protocol/issue-planning";
import type { Progress } from "../../../shared/protocol/results";
import type { CommandSpec } from "../command";
import type { Invocation } from "../invocation";
import { takeDir } from "../selector";
import { writeOut } from "../stdout";
import type { Report } from "../view";
import { describeChoice, planningView, questionFor } from "../views/issue-planning";

export const ISSUE_PLANNING_COMMANDS: CommandSpec[] = [
  {
    name: "issue plan",
    summary: "have a model write solutions for the pending issues, or for those named",
    args: ["[ids...]"],
    options: [
      { flags: "--all-pending", summary: "every pending issue; the default when none is named" },
      { flags: "--batch-size <n>", summary: "issues for one call of the actor; 3 by default" },
      { flags: "-y, --yes", summary: "of several solutions, bind the first without asking" },
      { flags: "--actor <actor>", summary: "who plans, as namespace/name; by default the planner" },
      { flags: "--jobs <n>", summary: "batches at once; 10 by default, and at most" },
    ],
    run: plan,
  },
];

async function plan(cli: Invocation): Promise<Report> {
  const words = [...cli.args];
  // No issue's id has a slash.
  if (/^\.$|\//.test(words.at(-1) ?? "") && takeDir(cli, words.at(-1)) === undefined) words.pop();
  const params = {
    issues: words.flatMap((word) => word.split(/[\s,]+/)).filter(Boolean),
    all_pending: cli.flag("allPending"),
    batch_size: cli.number("batchSize"),
    yes: cli.flag("yes"),
    actor: cli.text("actor"),
    jobs: cli.number("jobs"),
  };
  const isText = !cli.printsData;
  let hasPrinted = false;
  const onProgress = (progress: Progress): void => {
    if (progress.kind !== "line" || !isText) return;
    hasPrinted = true;
    writeOut(`${printable(progress.message)}\n`);
  };
  const planned = await cli.client.call("issue.plan", params, { signal: cli.signal, onProgress });
  const data = isText && cli.canAsk && planned.pending_selection.length > 0 ? await choose(cli, planned) : planned;
  const view = [...(hasPrinted ? [""] : []), ...planningView(data)];
  return { data, view, exitCode: data.failed.length > 0 ? EXIT.failed : EXIT.ok };
}

async function choose(cli: Invocation, planned: Planning): Promise<Planning> {
  const { askChoice } = await import("../prompts");
  const data: Planning = { ...planned, bound: [...planned.bound], failed: [...planned.failed], pending_selection: [] };
  for (const pending of planned.pending_selection) {
    const { issue_id, solutions } = pending;
    const index = await askChoice(printable(questionFor(issue_id)), solutions.map(describeChoice).map(printable));
    const chosen = index === undefined ? undefined : solutions[index];
    try {
      if (chosen) data.bound.push(await cli.call("issue.bind", { issue: issue_id, solution: chosen.id }));
      else data.pending_selection.push(pending);
    } catch (error) {
      data.failed.push(bindFailure(issue_id, error));
    }
  }
  return { ...data, conflicts: conflictsOf(data.bound, await cli.call("issue.queue", { dry_run: true })) };
}
