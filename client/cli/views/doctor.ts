import { describeProof } from "../../../shared/describe-proof";
import type { DoctorReport } from "../../../shared/schemas/doctor";
import { plural } from "../../../shared/text";
import { type Block, toned } from "../view";
import { describeConflict } from "./agents";
import { troublesView } from "./troubles";
import { verdictView } from "./verdict";

export function doctorView({
  workspace,
  supervisor,
  assessment,
  integrity,
  troubled_worktrees,
}: DoctorReport): Block[] {
  const { agents } = assessment;
  const rows = [
    ["workspace", `${workspace.repository_root} (${plural(workspace.file_count, "file")})`],
    [
      "daemon",
      supervisor.running ? `running, pid ${supervisor.pid}, watcher ${supervisor.watcher?.state}` : supervisor.state,
    ],
    ["ledger", integrity.problem ? "unusable" : plural(integrity.records, "record")],
    ["agents", `${agents.active_count} active, ${plural(agents.conflict_count, "conflict")}`],
    ...Object.values(assessment.plans).map(({ plan_name, state, outcome, proof }) => [
      `plan ${plan_name}`,
      `${state}, ${outcome}${proof ? `; proof: ${describeProof(proof)}` : ""}`,
    ]),
  ];
  return [
    { head: ["PART", "STATE"], rows },
    ...agents.conflicts.map((conflict) => toned("warn", describeConflict(conflict))),
    ...(supervisor.paused_until ? [toned("warn", `The hooks are paused until ${supervisor.paused_until}.`)] : []),
    ...supervisor.health.problems.map(({ message }) => toned("warn", message)),
    ...troublesView(troubled_worktrees),
    ...verdictView(assessment.outcome, assessment.reasons),
  ];
}
