import { UserError } from "../../shared/errors";
import type { ParsedParams } from "../../shared/protocol/methods";
import type { AmendResult } from "../../shared/protocol/results";
import { capped, planFlag } from "../../shared/text";
import { actorOf, type Call } from "../call";
import { coverageOf } from "../contract/coverage";
import type { Plan } from "../contract/parse-plan";
import { judgeFormal } from "../formal/judge";
import { captureEnvironment, captureLayer } from "../guards/capture";
import { describeChanges, summariseGuardsOf } from "../guards/summary";
import type { Entry } from "../ledger/record";
import { requireValidPolicies } from "../policies/read-policies";
import { takeBaseline } from "../proving/baseline";
import { requireCommit } from "../workspace/git";
import { alignWithRequest } from "./active-request";
import {
  assertMigrated,
  type Catalogue,
  type PlanEntry,
  readCatalogue,
  requireGuards,
  requireValidPlan,
  selectPlan,
} from "./catalogue";
import { type Guards, guardsFact, planFact, resultFacts } from "./facts";
import { assertCurrent, newSeal, summariseSeal } from "./seal";

type Amendment = ParsedParams<"plan.amend">;

/**
 * The operator accepts any change to a sealed plan, its guards and its toolchain; or only a commit's guards, or only
 * the toolchain. Its steps start again, with all their attempts. `confirm` may refuse, once the files have been read.
 */
export async function amendPlan(call: Call, params: Amendment, confirm?: () => Promise<void>): Promise<AmendResult> {
  const { services } = call;
  const isWhole = params.from === undefined && !params.environment;
  if (isWhole && params.reason === undefined)
    throw new UserError("bad_usage", "plan amend needs --reason", 'Say why, for the record: --reason "..."');
  const catalogue = await readCatalogue(services);
  const entry = selectPlan(catalogue, params.plan);
  assertMigrated(entry);
  const { name, sealed } = entry;
  const plan = !isWhole && sealed ? sealed.plan : requireValidPlan(entry);
  if (!sealed) {
    throw new UserError(
      "not_sealed",
      `plan ${name} is not sealed, so there is nothing to amend`,
      `Seal it: plan-auditor plan verify${planFlag(name)}`,
    );
  }
  if (isWhole) await assertSealable(call, catalogue, entry, plan);

  const before = requireGuards(catalogue.state, name);
  const guards = await amendGuards(call, plan, before, params, isWhole);
  const seal = isWhole ? newSeal(call, entry, plan, catalogue) : sealed.seal;
  const changes = [
    ...(isWhole ? [...entry.changes.violations, ...entry.changes.strengthenings] : []),
    ...capped(await describeChanges(services, plan, before, guards)),
  ];
  const actor = actorOf(call.caller);
  const amended: Entry = {
    type: "plan.amended",
    actor,
    data: { ...seal, reason: params.reason, from: params.from, changes },
    sets: planFact(name),
    clears: resultFacts(name),
    attachment: plan.source,
  };
  await confirm?.();
  await services.ledger.write(({ state, append }) => {
    assertCurrent(state, entry);
    append(amended);
    append({ type: "guards.amended", actor, data: guards, sets: guardsFact(name) });
  });
  const warnings = params.baseline ? await takeBaseline(call, name) : [];
  const summary = await summariseGuardsOf(services, name, plan);
  return { plan: name, changes, seal: summariseSeal(seal, plan), guards: summary, warnings };
}

export async function assertSealable(
  { services }: Call,
  catalogue: Catalogue,
  { file }: Pick<PlanEntry, "file">,
  plan: Plan,
): Promise<void> {
  requireValidPolicies(catalogue.policies);
  const problems = [
    ...coverageOf(plan.contract).errors,
    ...(await judgeFormal(services, plan)).errors,
    ...(alignWithRequest(services.ledger, catalogue)?.errors ?? []),
  ];
  if (problems.length === 0) return;
  const hint = "Mend the plan. If the request is what changed: plan-auditor request init --replace --file FILE";
  throw new UserError("invalid_plan", `${file} cannot be sealed as it is`, hint, problems);
}

// The origin stays: the work may be done by now, and no test would fail on it.
async function amendGuards(
  call: Call,
  plan: Plan,
  guards: Guards,
  params: Amendment,
  isWhole: boolean,
): Promise<Guards> {
  const { services } = call;
  const commit = params.from === undefined ? undefined : requireCommit(services.workspace.root, params.from);
  const layer = (isWhole || commit) && (await captureLayer(services, plan, { commit, earlier: guards.layers[0] }));
  return {
    ...guards,
    ...(layer && { layers: [layer], adopted: undefined }),
    ...((isWhole || params.environment) && (await captureEnvironment(call, plan))),
  };
}
