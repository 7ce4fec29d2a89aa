// What the person is told about the setup command.
import { isDeepStrictEqual } from "node:util";
import { ignoring } from "../../../shared/errors";
import type { SetupRun } from "../../../shared/protocol/setup";
import type { Health } from "../../../shared/schemas/doctor";
import { nameSome, oneLine, quoteCommand } from "../../../shared/text";
import type { Services } from "../../state/context/services";
import { SETUP_RUN_FACT, SETUP_SEAL_FACT } from "../../state/context/setup-facts";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import type { LedgerState } from "../../storage/ledger/state";

const CAUSE_LINES = 3;

export const SEAL_SETUP = "To allow it, the operator reads it and runs: plan-auditor worktrees setup --seal";

/** Says why the command has not done its work in this worktree, and how to go on. */
export function adviseOnSetup(root: string, run: SetupRun | undefined): string | undefined {
  if (!run || run.state === "done") return undefined;
  const subject = `The setup command ${oneLine(JSON.stringify(run.command), 200)}`;
  const again = `plan-auditor worktrees setup --dir ${quoteCommand([root])}`;
  if (run.state === "waiting")
    return `${subject} waits for the person, since neither the seal nor upstream has this form of ${oneLine(nameSome(run.files, run.file_count), 300)}. After reading that, the operator can run it: ${again}`;
  if (run.state === "failed") {
    const said = run.output_tail ? ` (${findCause(run.output_tail)})` : "";
    return `${subject} failed: ${run.problem}${said}. The operator can see its output and try again: ${again}`;
  }
  return `${subject} has not finished. Wait for it before using the packages: ${again} --wait`;
}

/** npm gives its error first and its usage last. Other programs end with the cause. */
function findCause(output: string): string {
  const lines = output
    .split("\n")
    .map((line) => line.replace(/^npm (error|ERR!)\s*/, "").trim())
    .filter(Boolean);
  const first = output.search(/^npm (error|ERR!)/m);
  const from =
    first === -1
      ? -CAUSE_LINES
      : output
          .slice(0, first)
          .split("\n")
          .filter((line) => line.trim()).length;
  return oneLine(lines.slice(from).slice(0, CAUSE_LINES).join(" "), 300);
}

/** Returns what keeps worktrees from being set up. `own` is the workspace's state. */
export function listSetupProblems(services: Services, own: LedgerState): Health["problems"] {
  const { repository, ledger, workspace } = services;
  const state = repository === ledger ? own : ignoring(UNUSABLE_LEDGER, () => repository.state());
  const sealed = state?.get(SETUP_SEAL_FACT)?.data;
  const { setup } = services.readSettingsOrDefaults();
  const problems: Health["problems"] = [];
  if (state && setup !== undefined && !isDeepStrictEqual(setup, sealed?.command)) {
    const effect = sealed ? "the sealed one runs in its place" : "it does not run";
    const message = `the setup command ${JSON.stringify(setup)} is not sealed, so ${effect}. ${SEAL_SETUP}`;
    problems.push({ code: "setup_unsealed", message });
  }
  const message = adviseOnSetup(workspace.root, own.get(SETUP_RUN_FACT)?.data);
  return message === undefined ? problems : [...problems, { code: "setup_unfinished", message }];
}
