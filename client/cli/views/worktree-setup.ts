import type { InitResult } from "../../../shared/protocol/results";
import type { SetupResult, SetupSeal } from "../../../shared/protocol/setup";
import { type Block, indented, toned } from "../view";

export function setupView({ run, advice, log, seal }: SetupResult): Block[] {
  if (seal) return setupSealView(seal);
  if (!run) return ["The setup command has nothing to do here."];
  return [
    ...(run.state === "failed" && run.output_tail ? indented(run.output_tail.split("\n")) : []),
    advice === null
      ? toned("good", `The setup command has run: ${JSON.stringify(run.command)}`)
      : toned("warn", advice),
    ...(run.state === "done" ? ["To check the work that is there: plan-auditor audit"] : []),
    ...(log === null ? [] : [`Its output is in ${log}`]),
  ];
}

/** Shows the whole command, since it will run with the operator's rights. */
export function setupSealView(seal: SetupSeal | undefined): Block[] {
  if (!seal) return [];
  if (seal.command === null) return ["No setup command is set, so none runs."];
  return [toned("good", `The setup command for new worktrees is sealed: ${JSON.stringify(seal.command)}`)];
}

export function proposedSetupView({ proposed_setup: proposed }: InitResult): Block[] {
  if (!proposed) return [];
  const setting = `"setup": ${JSON.stringify(proposed.command)}`;
  return [
    proposed.is_written
      ? `Wrote .plan-auditor/supervisor.json, so that each new worktree gets its dependencies: ${setting}`
      : `To give each new worktree its dependencies, add this to .plan-auditor/supervisor.json: ${setting}`,
  ];
}
