import { EXIT, UserError } from "../../../shared/errors";
import type { ParsedParams } from "../../../shared/protocol/methods";
import type { RunResult, StepResult } from "../../../shared/protocol/results";
import { nameSome } from "../../../shared/text";
import type { Step } from "../../rules/contract/contract";
import type { Plan } from "../../rules/contract/parse-plan";
import { type Call, toAuthor } from "../../state/context/call";
import { type Lease, withPlanLease } from "../../state/context/lease";
import { withChecksUnattributed } from "../../state/journal/settle";
import { requireOperator } from "../../state/operator/authorise";
import { readPlansToRun, requireRunnablePlan, requireSeal, selectPlan } from "../../state/plans/catalogue";
import { toAuditFact } from "../../state/plans/facts";
import { assertStillOpen } from "../../state/plans/seal";
import {
  countStepFailures,
  findLastResult,
  hasFailedCheck,
  summariseStepResults,
  toStepEntry,
} from "../../state/plans/step-records";
import type { LedgerState } from "../../storage/ledger/state";
import { awaitSetup } from "../setup/setup";
import { compareWithBaselines, createAuditContext, expectSealedTests } from "./audit-context";
import { endPassedExcuses } from "./end-excuses";
import { createEmptyResult, runSteps, warnOfUnusedJobs } from "./step-runner";

const EXIT_BY_SUMMARY = { passed: EXIT.ok, failed: EXIT.failed, environment_fault: EXIT.unknown };

/** Runs the named steps, or every step that has not passed on these files, under the attempt cap. */
export async function runPlan(call: Call, params: ParsedParams<"run">): Promise<RunResult> {
  if (params.force) await requireOperator(call.services.ledger, call.caller, "run --force");
  // Refuse at once what can be refused, before waiting for anybody.
  const entry = selectPlan(await readPlansToRun(call.services, params.sealed_only), params.plan);
  selectSteps(requireRunnablePlan(entry), params.steps);
  if (params.sealed_only) requireSeal(entry);
  await awaitSetup(call);
  return withPlanLease(call, entry.name, (lease) =>
    withChecksUnattributed(call, () => runUnderLease(call, lease, { ...params, plan: entry.name })),
  );
}

async function runUnderLease(call: Call, lease: Lease, params: ParsedParams<"run">): Promise<RunResult> {
  const { services } = call;
  const catalogue = await readPlansToRun(services, params.sealed_only);
  const { state, settings } = catalogue;
  const entry = selectPlan(catalogue, params.plan);
  const { name } = entry;
  const plan = requireRunnablePlan(entry);
  if (params.sealed_only) requireSeal(entry);
  const author = toAuthor(call.caller);
  call.progress({ kind: "scanning" });
  const { digest: fingerprint } = await services.takeFingerprint({ inputs: plan.contract.inputs });

  const onTheseFiles = (step: Step): ReturnType<typeof findLastResult> => {
    const record = findLastResult(state, name, step);
    return record?.data.fingerprint === fingerprint ? record : undefined;
  };
  const isFromTheWait = (step: Step): boolean =>
    (onTheseFiles(step)?.seq ?? 0) > (lease.waitedFrom ?? Number.POSITIVE_INFINITY);
  const isOpen = (step: Step): boolean => onTheseFiles(step)?.data.result.status !== "verified" || isFromTheWait(step);
  const steps = params.steps.length > 0 ? selectSteps(plan, params.steps) : plan.order.filter(isOpen);
  const report = (results: StepResult[], shared: boolean): RunResult => ({
    plan: name,
    exit_code: EXIT_BY_SUMMARY[summariseStepResults(results)],
    max_attempts: settings.max_attempts,
    steps: results,
    shared,
    warnings: [...catalogue.warnings, ...entry.warnings, ...warnOfUnusedJobs(plan, entry.file, params.jobs)],
  });

  if (steps.length > 0 && !params.force && steps.every(isFromTheWait)) {
    const shared = steps.flatMap((step) => onTheseFiles(step)?.data.result ?? []);
    // A fault belongs to the other caller's environment, and may not be ours.
    if (summariseStepResults(shared) !== "environment_fault") return report(shared, true);
  }
  if (params.force)
    await services.ledger.append({
      type: "run.forced",
      actor: author,
      data: { plan: name, steps: steps.map(({ id }) => id) },
    });

  const auditContext = await createAuditContext(call, lease, catalogue, { entry, plan });
  const { comparisons } = await compareWithBaselines(
    auditContext,
    auditContext.protection.baselines.filter(({ inherited }) => !inherited),
  );
  const results = await runSteps({
    call,
    context: expectSealedTests(auditContext.context, comparisons),
    name,
    plan,
    steps,
    jobs: params.jobs,
    passedEarlier: (id) => hasPassed(state, name, plan, id),
    async attempt(step, execute) {
      const failures = countStepFailures(state, entry, step);
      if (failures >= settings.max_attempts && !params.force) return createEmptyResult(step, "skipped");
      const result = await execute();
      return result.status === "environment_fault"
        ? result
        : { ...result, attempt: Math.min(failures + 1, settings.max_attempts) };
    },
    async onResult(step, result) {
      if (result.status === "skipped") return;
      await services.ledger.write(({ state: current, append }) => {
        assertStillOpen(current, entry);
        // A failure on the very files of a proof withdraws that proof.
        const refutes = hasFailedCheck(result) && current.get(toAuditFact(name))?.data.fingerprint === fingerprint;
        append({
          ...toStepEntry(current, { entry, step, result, mode: "run", fingerprint, actor: author }),
          clears: refutes ? [toAuditFact(name)] : undefined,
        });
      });
    },
  });
  await endPassedExcuses(auditContext, comparisons, false);
  return report(results, false);
}

/**
 * Whether the step's last run passed, on whatever files, since later steps change them. The audit runs everything
 * again.
 */
function hasPassed(state: LedgerState, name: string, plan: Plan, id: number): boolean {
  const step = plan.order.find((candidate) => candidate.id === id);
  return step !== undefined && findLastResult(state, name, step)?.data.result.status === "verified";
}

function selectSteps({ order }: Plan, ids: number[]): Step[] {
  const known = order.map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined)
    throw new UserError("not_found", `the plan has no step ${unknown}`, `Choose from: ${nameSome(known.map(String))}.`);
  return order.filter(({ id }) => ids.includes(id));
}
