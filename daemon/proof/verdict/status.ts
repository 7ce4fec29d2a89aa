import type { StatusResult, StepStatus, TaskSummary } from "../../../shared/protocol/results";
import { sumSelected } from "../../../shared/step-results";
import type { Call } from "../../state/context/call";
import type { Services } from "../../state/context/services";
import { type PlanEntry, readCatalogue, selectPlans } from "../../state/plans/catalogue";
import { countStepFailures, findLastResult } from "../../state/plans/step-records";
import { isOpen } from "../../state/plans/stored-plans";
import type { LedgerState } from "../../storage/ledger/state";
import { assessCatalogue } from "./assess";

export async function reportStatus({ services, caller }: Call, name: string | undefined): Promise<StatusResult> {
  const catalogue = await readCatalogue(services);
  const { state } = catalogue;
  const entries = name === undefined ? catalogue.entries.filter(isOpen) : selectPlans(catalogue, name);
  const { assessment, judgement } = await assessCatalogue(services, catalogue, caller);
  return {
    outcome: assessment.outcome,
    plans: entries.map((entry) => ({
      plan: entry.name,
      plan_id: entry.record?.data.plan_id ?? null,
      task: (entry.plan ?? entry.sealed?.plan)?.contract.task ?? "",
      state: entry.state,
      steps: listStepStatuses(state, entry, judgement.plans.find((plan) => plan.entry === entry)?.now?.digest),
    })),
    reasons: assessment.reasons,
    evidence_records: state.end.count,
  };
}

export async function listTasks(services: Services): Promise<TaskSummary[]> {
  const { state, entries } = await readCatalogue(services);
  return entries
    .filter((entry) => entry.exists || isOpen(entry))
    .map((entry) => {
      const steps = listStepStatuses(state, entry, undefined);
      const statuses: TaskSummary["statuses"] = {};
      for (const { status } of steps) statuses[status] = (statuses[status] ?? 0) + 1;
      const { name: plan, file, problems } = entry;
      return {
        task_id: toTaskId(entry),
        plan,
        file,
        state: entry.state,
        steps: steps.length,
        statuses,
        error: problems[0],
      };
    });
}

/** Returns the plan's own `id`, else its name. */
export function toTaskId({ name, plan }: PlanEntry): string {
  const id = plan?.written.id;
  return (typeof id === "string" && id !== "") || typeof id === "number" ? String(id) : name;
}

export function listStepStatuses(state: LedgerState, entry: PlanEntry, fingerprint: string | undefined): StepStatus[] {
  return ((entry.plan ?? entry.sealed?.plan)?.contract.steps ?? []).map((step) => {
    const last = findLastResult(state, entry.name, step)?.data;
    const recorded = last?.result.status === "skipped" ? undefined : last?.result.status;
    return {
      id: step.id,
      title: step.title,
      status: entry.state === "completed" ? "verified" : (recorded ?? "pending"),
      stale: last !== undefined && fingerprint !== undefined && last.fingerprint !== fingerprint,
      selected: last && sumSelected([last.result]),
      failed_attempts: countStepFailures(state, entry, step),
      checks: step.verify.length,
    };
  });
}
