import { basename } from "node:path";
import { UserError } from "../../../shared/errors";
import type { Result } from "../../../shared/protocol/methods";
import type { PlanInspection, ValidateResult } from "../../../shared/protocol/results";
import { nameSome, planFlag } from "../../../shared/text";
import { listStepStatuses, toTaskId } from "../../proof/verdict/status";
import { coverageOf } from "../../rules/contract/coverage";
import { readSettings } from "../../rules/contract/settings";
import { readPolicies, requireValidPolicies } from "../../rules/policies/read-policies";
import type { Services } from "../../state/context/services";
import {
  type Catalogue,
  findPlan,
  type PlanEntry,
  readCatalogue,
  requireValidPlan,
  selectPlan,
  selectPlans,
} from "../../state/plans/catalogue";
import { readOwnOrLentPlanFiles, toPlanPath } from "../../state/plans/plan-files";
import { summariseSeal } from "../../state/plans/seal";

/** Validates the plans. It looks at the files alone, so that it works whatever state the ledger is in. */
export function validatePlans({ workspace }: Services, name: string | undefined): ValidateResult {
  const { values: settings, warnings } = readSettings(workspace.root);
  const policies = readPolicies(workspace.root, settings);
  requireValidPolicies(policies);
  const files = readOwnOrLentPlanFiles(workspace.root).filter((file) => name === undefined || file.name === name);
  if (files.length === 0) {
    const missing = toPlanPath(name ?? "default");
    throw new UserError("no_plan", `there is no plan: ${missing} does not exist`, "Write one with: plan-auditor init");
  }
  const uncovered = files.flatMap(({ file, plan }) =>
    plan ? coverageOf(plan.contract).errors.map((error) => `${file}: ${error}`) : [],
  );
  return {
    valid: files.every(({ plan }) => plan),
    plans: files.map(({ name: plan, plan: parsed, problems }) => ({
      plan,
      steps: parsed?.order.length ?? 0,
      errors: problems,
    })),
    warnings: [...warnings, ...policies.warnings, ...files.flatMap((file) => file.warnings), ...uncovered],
  };
}

export async function inspectPlans(services: Services, name: string | undefined): Promise<Result<"plan.inspect">> {
  const catalogue = await readCatalogue(services);
  const inspected = selectPlans(catalogue, name).map((entry) => describePlan(catalogue, entry));
  const [only, another] = inspected;
  return only && !another ? only : Object.fromEntries(inspected.map((plan) => [plan.plan_name, plan]));
}

export async function inspectTask(services: Services, id: string): Promise<PlanInspection> {
  const catalogue = await readCatalogue(services);
  const listAliases = (entry: PlanEntry): unknown[] => [
    entry.record?.data.plan_id,
    entry.name,
    basename(entry.file, ".json"),
    entry.plan?.contract.task,
  ];
  const { entries } = catalogue;
  const entry =
    entries.find((candidate) => toTaskId(candidate) === id) ??
    entries.find((candidate) => listAliases(candidate).includes(id)) ??
    findPlan(catalogue, id);
  if (entry) return describePlan(catalogue, entry);
  const hint =
    entries.length > 0 ? `The tasks here: ${nameSome(entries.map(toTaskId))}.` : "Write a plan with: plan-auditor init";
  throw new UserError("not_found", `there is no task "${id}"`, hint);
}

/** Returns the plan as it was when it was last sealed. */
export async function readSealedPlan(services: Services, name: string | undefined): Promise<object> {
  const entry = selectPlan(await readCatalogue(services), name);
  if (entry.sealed) return entry.sealed.plan.written;
  throw new UserError(
    "not_sealed",
    `plan ${entry.name} is not sealed`,
    `Seal it: plan-auditor plan verify${planFlag(entry.name)}`,
  );
}

function describePlan({ state }: Catalogue, entry: PlanEntry): PlanInspection {
  const { sealed, changes } = entry;
  const plan = entry.plan ?? sealed?.plan ?? requireValidPlan(entry);
  const statuses = listStepStatuses(state, entry, undefined);
  const violations = entry.exists || entry.state === "parked" ? changes.violations : [`${entry.file} is gone`];
  return {
    ...plan.written,
    steps: (plan.written.steps as object[]).map((step, index) => ({ ...step, status: statuses[index]?.status })),
    plan_name: entry.name,
    state: entry.state,
    coverage: coverageOf(plan.contract),
    topological_order: plan.order.map(({ id }) => id),
    seal: sealed ? { ...summariseSeal(sealed.seal, sealed.plan), ok: violations.length === 0, violations } : null,
  };
}
