import { EXIT } from "../../../shared/errors";
import { bundlePath } from "../../../shared/installation";
import { stateProblem } from "../../../shared/location/state-dir";
import type { SupervisorStatus } from "../../../shared/protocol/results";
import type { DoctorReport, Health, IntegrityStatus } from "../../../shared/schemas/doctor";
import { listSetupProblems } from "../../proof/setup/advice";
import { assessWorkspace } from "../../proof/verdict/assess";
import type { Call } from "../../state/context/call";
import type { Services } from "../../state/context/services";
import { readIntegrityStatus } from "../../state/operator/integrity";
import { findPauseEnd } from "../../state/operator/pause";
import type { LedgerState } from "../../storage/ledger/state";
import { listNotifyProblems } from "../../workflow/notify/problems";
import { ROLLBACK_FACT, unfinishedRollback } from "../../workflow/snapshots/unfinished";
import { describeRemovedHooks } from "../hooks/installed";
import { reportSupervisorStatus } from "./supervisor";
import { listTroubledWorktrees } from "./troubled-worktrees";
import { withWorkspaceReport } from "./workspace";

export async function doctor(call: Call): Promise<DoctorReport> {
  const { services } = call;
  const status = reportSupervisorStatus(services);
  const [workspace, { assessment }] = await withWorkspaceReport(call, () => assessWorkspace(services, call.caller));
  const integrity = readIntegrityStatus(services);
  const facts = integrity.problem ? undefined : services.ledger.state();
  const { running, state, pid, socket, watcher } = status;
  return {
    workspace,
    supervisor: {
      running,
      state,
      pid,
      socket,
      watcher,
      health: judgeHealth(status, integrity, facts ? otherProblems(services, facts) : []),
      paused_until: facts ? findPauseEnd(facts) : null,
      persisted_assessment: status.assessment,
    },
    assessment,
    integrity,
    deterministic_core: bundlePath("core"),
    troubled_worktrees: await listTroubledWorktrees(call),
  };
}

function otherProblems(services: Services, facts: LedgerState): Health["problems"] {
  const rollback = facts.get(ROLLBACK_FACT) && unfinishedRollback(services);
  const unwritable = stateProblem(services.workspace.stateDir);
  return [
    ...(unwritable ? [{ code: "ledger_unusable" as const, message: `${unwritable.message}. ${unwritable.hint}` }] : []),
    ...describeRemovedHooks(facts, services.workspace).map((message) => ({ code: "hooks_removed" as const, message })),
    ...(rollback ? [{ code: "rollback_unfinished" as const, message: rollback }] : []),
    ...listNotifyProblems(services, facts),
    ...listSetupProblems(services, facts),
  ];
}

/** The machinery alone, whatever state the work is in. */
function judgeHealth(
  { running, watcher }: SupervisorStatus,
  integrity: IntegrityStatus,
  others: Health["problems"],
): Health {
  const problems: Health["problems"] = [];
  if (integrity.problem) problems.push({ code: "ledger_unusable", message: integrity.problem });
  if (!running)
    problems.push({
      code: "daemon_stopped",
      message: "the daemon is not running. Start it: plan-auditor supervisor start",
    });
  if (watcher?.state === "degraded") problems.push({ code: "watcher_degraded", message: watcher.problem ?? "" });
  problems.push(...others);
  if (integrity.problem) return { status: "broken", exit_code: EXIT.refused, problems };
  return problems.length > 0
    ? { status: "degraded", exit_code: EXIT.failed, problems }
    : { status: "healthy", exit_code: EXIT.ok, problems };
}
