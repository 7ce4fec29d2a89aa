// Finds out where the plans stand that a stopping agent's turn bears on, and audits them if that is not known.

import type { TurnSummary } from "../../state/journal/turn-summary";
import { type Catalogue, type PlanEntry, readCatalogue } from "../../state/plans/catalogue";
import { SETTLED_TESTS_FACT } from "../../state/plans/test-changes";
import { findAgentPlans, findReasonForGivingUp } from "./agent-plans";
import { auditDetached } from "./detached-audit";
import type { Hook } from "./hook";
import { decideStop, isCleared, type StopFacts } from "./stop-decision";
import { gatherStopFacts } from "./stop-facts";
import type { TurnReview } from "./turn-end";

export async function reviewTurn(hook: Hook, turn: TurnSummary): Promise<TurnReview> {
  const startedAt = performance.now() - (hook.spentMs ?? 0);
  const catalogue = await readCatalogue(hook.services);
  const { entries, affected, hasChanges } = findAgentPlans(catalogue, turn);
  const { facts, isAuditing } = await settlePlans(hook, catalogue, entries, turn, startedAt);
  const notes = await describeAffectedPlans(hook, affected, turn);
  return { decisions: facts.map(decideStop), hasChanges, isAuditing, notes, revisions: listRevisions(hook, turn) };
}

/** Returns the facts of these plans, after an audit of the unsettled ones if that ends in time. */
async function settlePlans(
  hook: Hook,
  catalogue: Catalogue,
  entries: PlanEntry[],
  turn: TurnSummary,
  startedAt: number,
): Promise<{ facts: StopFacts[]; isAuditing: boolean }> {
  const { services, agent = "" } = hook;
  if (entries.length === 0) return { facts: [], isAuditing: false };
  const startSeq = catalogue.state.end.count;
  const gather = (now: Catalogue, plans: string[], hasJustAudited: boolean): Promise<StopFacts[]> =>
    gatherStopFacts(services, now, plans, { agent, turn, startSeq, hasJustAudited });
  const names = entries.map(({ name }) => name);
  const before = (await gather(catalogue, names, false)).map((facts) => ({
    ...facts,
    reasonForGivingUp: findReasonForGivingUp(catalogue, facts.plan, turn),
  }));
  const unsettled = before.filter((facts) => decideStop(facts).state === "unsettled");
  if (unsettled.length === 0) return { facts: before, isAuditing: false };

  const { stop, stop_wait_sec } = catalogue.settings;
  const waitMs = stop === "background" ? 0 : stop_wait_sec * 1000 - (performance.now() - startedAt);
  const plans = unsettled.map(({ plan }) => plan);
  const end = await auditDetached(hook, plans, Math.max(0, waitMs));
  if (end.isRunning) return { facts: before, isAuditing: true };
  const audited = end.error
    ? unsettled.map((facts) => ({ ...facts, auditError: end.error }))
    : await gather(await readCatalogue(services), plans, true);
  return { facts: [...before.filter((facts) => !unsettled.includes(facts)), ...audited], isAuditing: false };
}

/** Returns a line for the person about each of these plans that is not proven. */
async function describeAffectedPlans(
  { services, agent = "" }: Hook,
  affected: PlanEntry[],
  turn: TurnSummary,
): Promise<string[]> {
  if (affected.length === 0) return [];
  const catalogue = await readCatalogue(services);
  const stopping = { agent, turn, startSeq: catalogue.state.end.count, hasJustAudited: false };
  return (
    await gatherStopFacts(
      services,
      catalogue,
      affected.map(({ name }) => name),
      stopping,
    )
  )
    .map(decideStop)
    .filter((decision) => !isCleared(decision))
    .map(({ plan, summary }) => `this agent's changes bear on plan ${plan}, which is NOT proven: ${summary}`);
}

/** Lists the agent's revisions of its own tests that the person has not been told of. */
function listRevisions({ services, agent }: Hook, { told }: TurnSummary): TurnReview["revisions"] {
  const settled = services.repository.state().get(SETTLED_TESTS_FACT)?.data.changes ?? [];
  return settled
    .filter((change) => change.cause === "own_test" && change.agent === agent)
    .map(({ at, file, summary }) => ({
      key: `${at} ${file}`,
      note: `agent ${agent} revised its own test in ${file}: ${summary}`,
    }))
    .filter(({ key }) => !told.includes(key));
}
