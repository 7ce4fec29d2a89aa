import { UserError } from "../../shared/errors";
import { bundlePath } from "../../shared/installation";
import type { ParsedParams } from "../../shared/protocol/methods";
import type { AuditResult, PlanAudit } from "../../shared/protocol/results";
import { planFlag } from "../../shared/text";
import type { Call } from "../call";
import { withLease } from "../checks/lease";
import { assertWholeLedger } from "../ledger/verify";
import { type PlanEntry, readCatalogue, requireRunnablePlan, selectPlan, selectPlans } from "../plans/catalogue";
import { assess } from "../verdict/assess";
import { auditPlan, type SealedPlan } from "./audit-plan";
import { jobsWarnings } from "./step-runner";

/** The completion gate. `plan` limits what is run; the verdict always spans every active plan. */
export async function audit(call: Call, { plan: only, jobs }: ParsedParams<"audit">): Promise<AuditResult> {
  const { services } = call;
  await assertWholeLedger(services.ledger, services.workers);
  const catalogue = await readCatalogue(services);
  const chosen = selectPlans(catalogue, only).map(requireSealedPlan);

  const audits: PlanAudit[] = [];
  for (const { entry } of chosen) {
    const audited = await withLease(call, entry.name, async (lease) => {
      // The plan may have changed while this caller waited.
      const current = await readCatalogue(services);
      return auditPlan(call, lease, current.state, requireSealedPlan(selectPlan(current, entry.name)), jobs);
    });
    audits.push(audited);
  }

  call.progress({ kind: "scanning" });
  const { assessment, outcomes } = await assess(services, call.caller);
  if (assessment.outcome === "NO_PLAN") {
    throw new UserError(
      "changed_meanwhile",
      "the plan was closed, or the branch changed, during the audit",
      "Look at plan-auditor status.",
    );
  }
  return {
    outcome: assessment.outcome,
    exit_code: assessment.exit_code,
    plans: outcomes,
    audits,
    assessment,
    deterministic_core: bundlePath("core"),
    warnings: [...catalogue.warnings, ...chosen.flatMap((sealed) => warningsFor(sealed, jobs))],
  };
}

function requireSealedPlan(entry: PlanEntry): SealedPlan {
  const plan = requireRunnablePlan(entry);
  if (entry.sealed) return { entry, plan, seal: entry.sealed.seal };
  throw new UserError(
    "not_sealed",
    `plan ${entry.name} is not sealed`,
    `Seal it first: plan-auditor plan verify${planFlag(entry.name)}`,
  );
}

function warningsFor({ entry, plan }: SealedPlan, jobs: number): string[] {
  const unsealed = `${entry.file} is stronger than its seal; seal the additions with: plan-auditor plan verify${planFlag(entry.name)}`;
  return [
    ...entry.warnings,
    ...jobsWarnings(plan, entry.file, jobs),
    ...(entry.changes.strengthenings.length > 0 ? [unsealed] : []),
  ];
}
