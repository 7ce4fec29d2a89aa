import { isDeepStrictEqual } from "node:util";
import type { PlanAudit, StepResult } from "../../shared/protocol/results";
import { holdersOf } from "../agents/overview";
import { actorOf, type Call } from "../call";
import { type CheckContext, createCheckContext } from "../checks/context";
import type { Lease } from "../checks/lease";
import { findProgram } from "../checks/programs";
import type { Plan } from "../contract/parse-plan";
import type { LedgerState } from "../ledger/state";
import type { PlanEntry } from "../plans/catalogue";
import { type AuditRecord, auditFact, blockFacts, type Seal } from "../plans/facts";
import { assertStillOpen } from "../plans/seal";
import type { FileList, Fingerprint } from "../workspace/fingerprint";
import { lastResult, stepEntry, summarise } from "./step-records";
import { runSteps } from "./step-runner";

const NO_FILES: FileList = { paths: [], count: 0 };

export interface SealedPlan {
  entry: PlanEntry;
  plan: Plan;
  seal: Seal;
}

/** One run of every step, between two fingerprints. */
interface Pass {
  steps: StepResult[];
  before: Fingerprint;
  after: Fingerprint;
}

/** Runs every check of one plan afresh and records the result. Stored statuses and the attempt cap play no part. */
export async function auditPlan(
  call: Call,
  lease: Lease,
  state: LedgerState,
  sealed: SealedPlan,
  jobs: number,
): Promise<PlanAudit> {
  const { entry, plan } = sealed;
  const shared = await resultOfTheWait(call, lease, state, sealed);
  if (shared) return { plan: entry.name, steps: shared, shared: true };

  const context = createCheckContext(call, lease);
  let pass = await runPass(call, context, sealed, jobs);
  let unexplained = NO_FILES;
  // A file that was written and reads the same again is either a check's own output, or an edit that was undone
  // after the checks had seen it. A check does it every time, so a second pass tells the two apart.
  const known = state.get(auditFact(entry.name))?.data.rewritten ?? NO_FILES;
  if (isUnchanged(pass) && summarise(pass.steps) === "passed" && !isExplained(pass.after.written, known)) {
    const first = pass.after.written;
    pass = await runPass(call, context, sealed, jobs);
    if (!isExplained(pass.after.written, first)) unexplained = pass.after.written;
  }

  const changed = isUnchanged(pass) ? unexplained : pass.after.changed;
  const isSteady = isUnchanged(pass) && changed.count === 0;
  const missing_tools = plan.contract.required_tools.filter(
    (tool) => !findProgram(tool, context.root, context.env.PATH),
  );
  const result = !isSteady ? "inputs_changed" : missing_tools.length > 0 ? "failed" : summarise(pass.steps);
  await record(call, sealed, pass, {
    plan: entry.name,
    plan_id: sealed.seal.plan_id,
    contract: plan.hash,
    result,
    fingerprint: pass.before.digest,
    files: pass.before.fileCount,
    steps: pass.steps.length,
    missing_tools,
    changed,
    holders: await holdersOf(call.services, changed.paths),
    rewritten: result === "passed" ? pass.after.written : known,
  });
  return { plan: entry.name, steps: pass.steps, shared: false };
}

async function runPass(call: Call, context: CheckContext, { entry, plan }: SealedPlan, jobs: number): Promise<Pass> {
  const { inputs } = plan.contract;
  call.progress({ kind: "scanning" });
  const before = await call.services.fingerprint({ inputs, keep: true });
  const startedAtMs = Date.now() + 1;
  const steps = await runSteps({ call, context, name: entry.name, plan, steps: plan.order, jobs });
  call.progress({ kind: "scanning" });
  const after = await call.services.fingerprint({ inputs, compareWith: before.digest, writtenAfterMs: startedAtMs });
  return { steps, before, after };
}

function isUnchanged({ before, after }: Pass): boolean {
  return before.digest === after.digest;
}

function isExplained(written: FileList, expected: FileList): boolean {
  return written.count === 0 || isDeepStrictEqual(written, expected);
}

/** The steps of an audit that ended while this caller waited, if it judged this plan on these files. */
async function resultOfTheWait(
  call: Call,
  lease: Lease,
  state: LedgerState,
  { entry, plan }: SealedPlan,
): Promise<StepResult[] | undefined> {
  const audit = state.get(auditFact(entry.name));
  if (lease.waitedFrom === undefined || !audit || audit.seq <= lease.waitedFrom) return undefined;
  const { contract, result, missing_tools, fingerprint } = audit.data;
  // A fault or a missing tool belongs to the other caller's environment, and may not be ours.
  if (contract !== plan.hash || missing_tools.length > 0 || (result !== "passed" && result !== "failed"))
    return undefined;
  const now = await call.services.fingerprint({ inputs: plan.contract.inputs });
  return now.digest === fingerprint
    ? plan.order.flatMap((step) => lastResult(state, entry.name, step)?.data.result ?? [])
    : undefined;
}

function record(call: Call, { entry, plan }: SealedPlan, { steps }: Pass, data: AuditRecord): Promise<void> {
  const actor = actorOf(call.caller);
  const fingerprint = data.result === "inputs_changed" ? null : data.fingerprint;
  return call.services.ledger.write(({ state, append }) => {
    assertStillOpen(state, entry);
    for (const [index, step] of plan.order.entries()) {
      const result = steps[index];
      if (result) append(stepEntry(state, { entry, step, result, mode: "audit", fingerprint, actor }));
    }
    const clears = data.result === "passed" ? [blockFacts(entry.name)] : undefined;
    append({ type: `audit.${data.result}`, actor, data, sets: auditFact(entry.name), clears });
  });
}
