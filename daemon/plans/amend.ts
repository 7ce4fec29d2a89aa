import { UserError } from "../../shared/errors";
import type { Result } from "../../shared/protocol/methods";
import { planFlag } from "../../shared/text";
import { actorOf, type Call } from "../call";
import { coverageOf } from "../contract/coverage";
import { alignWithRequest } from "./active-request";
import { readCatalogue, requireValidPlan, selectPlan } from "./catalogue";
import { auditFact, planFact, stepFacts } from "./facts";
import { assertCurrent, newSeal, summariseSeal } from "./seal";

/** The operator accepts any change to a sealed plan. Its steps start again, with all their attempts. */
export async function amendPlan(call: Call, name: string | undefined, reason: string): Promise<Result<"plan.amend">> {
  const { ledger } = call.services;
  const catalogue = await readCatalogue(call.services);
  const entry = selectPlan(catalogue, name);
  const plan = requireValidPlan(entry);
  if (!entry.sealed) {
    throw new UserError(
      "not_sealed",
      `plan ${entry.name} is not sealed, so there is nothing to amend`,
      `Seal it: plan-auditor plan verify${planFlag(entry.name)}`,
    );
  }
  const problems = [...coverageOf(plan.contract).errors, ...(alignWithRequest(ledger, catalogue)?.errors ?? [])];
  if (problems.length > 0) {
    const hint = "Mend the plan. If the request is what changed: plan-auditor request init --replace --file FILE";
    throw new UserError("invalid_plan", `${entry.file} cannot be sealed as it is`, hint, problems);
  }

  const seal = newSeal(call, entry, plan, catalogue.settings);
  const changes = [...entry.changes.violations, ...entry.changes.strengthenings];
  await ledger.write(({ state, append }) => {
    assertCurrent(state, entry);
    const data = { ...seal, reason, changes };
    append({
      type: "plan.amended",
      actor: actorOf(call.caller),
      data,
      sets: planFact(entry.name),
      clears: [stepFacts(entry.name), auditFact(entry.name)],
      attachment: plan.source,
    });
  });
  return { plan: entry.name, changes, seal: summariseSeal(seal, plan) };
}
