// What follows from a full audit, for the agents that stopped on a selection and for the person.
import type { FullAuditItem } from "../../../shared/protocol/notify";
import { nameSome, oneLine } from "../../../shared/text";
import { relyOnProof } from "../../state/agents/proofs";
import { type Registry, withRegistry } from "../../state/agents/registry";
import type { Services } from "../../state/context/services";
import { readPlansToRun } from "../../state/plans/catalogue";
import {
  type AuditRecord,
  type Failure,
  type SelectedStop,
  toAuditFact,
  toFrozenFact,
  toSelectedStopFacts,
} from "../../state/plans/facts";
import { listDuePlans, listSelections } from "../../state/plans/selections";
import { toFrozenRecord } from "../audit/audit-for-stop";
import type { Blamed } from "../audit/blame";
import { hasFailure, nameFailure } from "../audit/failures";
import type { Trial } from "../audit/trial";

/** How the notice begins for which an agent is woken. */
export const FULL_AUDIT_NOTICE = "The full audit that followed your stop";

export interface Finder {
  stop: SelectedStop;
  blamed: Blamed[];
  /** Why checks that passed are no proof, if its selection did not say so. */
  objection: AuditRecord["objection"];
}

export interface Findings {
  record: AuditRecord;
  trial: Trial;
  finders: Finder[];
  /** What the person is told of even if no agent caused it. */
  news: Failure[];
}

/** Treats the stops on a selection as proven, for each plan whose full audit has passed since. */
export async function confirmSelectedStops(services: Services): Promise<void> {
  if (listDuePlans(services.ledger.state()).length === 0) return;
  const { entries } = await readPlansToRun(services, true);
  await withRegistry(services, (registry) => {
    const { state, append } = registry.writer;
    const listStops = (plan: string): SelectedStop[] =>
      state.listByPrefix(toSelectedStopFacts(plan)).map(({ data }) => data);
    const waiting = entries.filter(({ name, state }) => state === "sealed" && listStops(name).length > 0);
    const passed = waiting.filter(
      ({ name }) => state.get(toAuditFact(name))?.data.result === "passed" && listSelections(state, name).length === 0,
    );
    if (passed.length === 0) return;
    const agents = (of: typeof entries): string[] =>
      of.flatMap(({ name }) => listStops(name).map(({ agent }) => agent));
    const stillWaiting = agents(waiting.filter((entry) => !passed.includes(entry)));
    const proven = [...new Set(agents(passed))].filter((agent) => !stillWaiting.includes(agent));
    for (const { name, plan } of passed)
      for (const { agent: id } of listStops(name)) {
        const agent = registry.roster.agents.get(id);
        if (agent && plan && agent.state !== "released") relyOnProof(registry, agent, name, plan.contract.inputs);
      }
    const plans = passed.map(({ name }) => name);
    const clears = plans.map(toSelectedStopFacts);
    append({ type: "selection.confirmed", actor: "supervisor", data: { plans, agents: proven }, clears });
  });
}

/** Records a full audit that did not pass. Whoever caused a failure that its selection missed answers for it. */
export function reportFindings(services: Services, { record, trial, finders, news }: Findings): Promise<void> {
  const { plan, contract, fingerprint } = record;
  return withRegistry(services, (registry) => {
    const { state, append } = registry.writer;
    const agents = state.listByPrefix(toSelectedStopFacts(plan)).map(({ data }) => data.agent);
    const tell = (agent: string | null, failed: string): void => {
      const data: Omit<FullAuditItem, "kind"> = { agent, plan, failed };
      append({ type: "selection.missed", actor: "supervisor", data });
    };
    let unexplained = news;
    for (const { stop, blamed, objection } of finders) {
      const own = blamed.filter((failure) => failure.blame === "own" && !hasFailure(stop.known, failure));
      if (own.length === 0 && !objection) continue;
      const sets = toFrozenFact(plan, stop.agent);
      const data = toFrozenRecord({ plan, contract, fingerprint }, trial, blamed, state.get(sets)?.data);
      append({ type: "audit.frozen", actor: "supervisor", data, sets });
      // A test change has its own author and its own notification, and the stop will say what to do about it.
      const failed = own.length > 0 ? nameFailures(own) : objection?.changes?.length ? undefined : objection?.message;
      const notice = `${FULL_AUDIT_NOTICE} found that your work fails plan ${plan}: ${failed}.`;
      sendBack(registry, stop, failed && [notice, ...data.failures, "Fix it, then finish again."].join("\n"));
      if (failed) tell(stop.agent, failed);
      unexplained = unexplained.filter((failure) => !hasFailure(own, failure));
    }
    if (unexplained.length > 0) tell(null, nameFailures(unexplained));
    append({
      type: "selection.unproven",
      actor: "supervisor",
      data: { plan, agents },
      clears: [toSelectedStopFacts(plan)],
    });
  });
}

/** The agent hears of it at its next step, and answers for the plan at its next stop whatever it changes. */
function sendBack(registry: Registry, { agent: id, plan }: SelectedStop, notice: string | undefined): void {
  const agent = registry.roster.agents.get(id);
  if (!agent) return;
  if (agent.session) {
    const { turns = [], owed = [] } = agent.session.unjudged ?? {};
    agent.session.unjudged = { turns, owed: [...new Set([...owed, plan])], isDue: true };
  }
  if (notice) registry.notify(agent, notice);
  registry.roster.save(agent);
}

function nameFailures(failures: Failure[]): string {
  return nameSome(failures.map((failure) => oneLine(nameFailure(failure), 150)));
}
