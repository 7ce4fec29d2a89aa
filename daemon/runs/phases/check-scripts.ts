// A script that a check runs is work, not a guard. So a change to it that nobody planned needs a reader.
import { posix } from "node:path";
import { UserError } from "../../../shared/errors";
import type { ChangedFile } from "../../../shared/protocol/runs";
import { nameSome } from "../../../shared/text";
import { type CommandCheck, isCommand } from "../../contract/check";
import type { Run } from "../run";

const INTERPRETER = /^(\.|source|(ba|da|z)?sh|node|tsx|python[\d.]*|ruby|perl|php)$/;

export function requirePlannedScripts({ plan_id, solution, steps }: Run, files: ChangedFile[]): void {
  if (!solution) return;
  const scripts = new Set(steps.flatMap(({ checks }) => checks.filter(isCommand).flatMap(scriptsOf)));
  const unplanned = files.map(({ path }) => path).filter((path) => scripts.has(path) && !solution.files.includes(path));
  if (unplanned.length === 0) return;
  throw new UserError(
    "needs_review",
    `the work changed ${nameSome(unplanned)}, which a check runs and the solution does not name`,
    `Read it: plan-auditor plan diff ${plan_id}. If it is right: plan-auditor plan apply ${plan_id}`,
  );
}

function scriptsOf({ argv }: CommandCheck): string[] {
  const [, flag, line = ""] = argv;
  const commands =
    flag === "-c" ? line.split(/[;&|()\n]+/).map((part) => part.replace(/["']/g, "").trim().split(/\s+/)) : [argv];
  return commands.map(([program = "", first = ""]) => posix.normalize(INTERPRETER.test(program) ? first : program));
}
