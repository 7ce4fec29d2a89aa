import { UserError } from "../../shared/errors";
import { actorOf, type Call } from "../call";
import { align } from "../contract/request";
import { captureLayer } from "../guards/capture";
import { assertWholeLedger } from "../ledger/verify";
import { judgeWorkspace } from "../verdict/judge-workspace";
import { currentBranch } from "../workspace/git";
import { activeRequest, openContracts } from "./active-request";
import {
  type Catalogue,
  contentHash,
  type PlanEntry,
  readCatalogue,
  requireRunnablePlan,
  selectPlan,
} from "./catalogue";
import {
  auditFact,
  blockFacts,
  type Closure,
  COMPLETED_FACT,
  guardsFact,
  planFact,
  resultFacts,
  SETTLED_FACT,
} from "./facts";
import { assertCurrent } from "./seal";

/** Takes a proven plan out of the gate, and returns its name. */
export async function completePlan(call: Call, name: string | undefined): Promise<string> {
  const { services } = call;
  await assertWholeLedger(services.ledger, services.workers);
  const catalogue = await readCatalogue(services);
  const entry = selectPlan(catalogue, name);
  requireRunnablePlan(entry);
  const { plans, findings } = await judgeWorkspace(services, catalogue);
  const against = [...findings, ...(plans.find((plan) => plan.entry === entry)?.findings ?? [])];
  if (against.length > 0) {
    throw new UserError(
      "not_proven",
      `plan ${entry.name} is not proven`,
      against[0]?.hint,
      against.map(({ message }) => message),
    );
  }
  await close(call, catalogue, entry, "completed");
  return entry.name;
}

/** Takes any open plan out of the gate, and returns its name. */
export async function retirePlan(call: Call, name: string | undefined, reason: string | undefined): Promise<string> {
  const catalogue = await readCatalogue(call.services);
  const entry = selectPlan(catalogue, name);
  if (entry.state === "completed" || entry.state === "retired") {
    throw new UserError("no_plan", `plan ${entry.name} is ${entry.state} already`);
  }
  await close(call, catalogue, entry, "retired", reason);
  return entry.name;
}

async function close(
  call: Call,
  catalogue: Catalogue,
  entry: PlanEntry,
  state: Closure["state"],
  reason?: string,
): Promise<void> {
  const { name, sealed } = entry;
  const actor = actorOf(call.caller);
  const contract = contentHash(entry) ?? sealed?.plan.hash ?? null;
  const data: Closure = { plan: name, state, plan_id: sealed?.seal.plan_id ?? null, contract, reason };
  const attachment = (entry.plan ?? sealed?.plan)?.source;
  const settled = requirementsEndingWith(call, catalogue, entry);
  const proven = state === "completed" && entry.plan && (await captureLayer(call.services, entry.plan, {}));
  const kept = proven && { plan: name, branch: currentBranch(call.services.workspace.root), files: proven.files };
  await call.services.ledger.write((transaction) => {
    assertCurrent(transaction.state, entry);
    // The proof that was judged must still be the latest word on the plan.
    const isSameProof = transaction.state.get(auditFact(name))?.hash === catalogue.state.get(auditFact(name))?.hash;
    if (state === "completed" && !isSameProof) {
      throw new UserError("changed_meanwhile", `the checks of plan ${name} ran again meanwhile`, "Try again.");
    }
    if (kept) transaction.append({ type: "guards.kept", actor, data: kept, sets: COMPLETED_FACT });
    transaction.append({
      type: `plan.${state}`,
      actor,
      data,
      sets: planFact(name),
      clears: [...resultFacts(name), guardsFact(name), blockFacts(name)],
      attachment,
    });
    if (settled.length === 0) return;
    const ids = [...(transaction.state.get(SETTLED_FACT)?.data.ids ?? []), ...settled];
    transaction.append({ type: "request.settled", actor, data: { plan: name, ids }, sets: SETTLED_FACT });
  });
}

/** The request's requirements that this plan has dealt with, and that the plans left open no longer need to carry. */
function requirementsEndingWith({ services }: Call, catalogue: Catalogue, entry: PlanEntry): string[] {
  const contracts = openContracts(catalogue);
  const others = new Map([...contracts].filter(([name]) => name !== entry.name));
  return (activeRequest(services.ledger, catalogue.state)?.requirements ?? [])
    .filter((requirement) => align([requirement], contracts).valid && !align([requirement], others).valid)
    .map(({ id }) => id);
}
