// One run of the full audit. What fails is tried again for a flake, and put down to the agent whose change it was.
import type { Call } from "../../state/context/call";
import { type Lease, withPlanLease } from "../../state/context/lease";
import type { PlanEntry } from "../../state/plans/catalogue";
import { type Failure, toAuditFact, toSelectedStopFacts } from "../../state/plans/facts";
import { PlansInTurn } from "../../state/plans/plans-in-turn";
import { assertWholeLedger } from "../../storage/ledger/verify";
import { prepareAudit } from "../audit/audit";
import type { AuditContext } from "../audit/audit-context";
import { auditPlan, listFailedHere, locateStart } from "../audit/audit-plan";
import { Blamer } from "../audit/blame";
import { dateFailure, hasFailure } from "../audit/failures";
import { SharedRuns } from "../audit/shared-runs";
import { awaitSetup } from "../setup/setup";
import { confirmSelectedStops, type Finder, reportFindings } from "./conclude";
import { isSelectedHere, listDueEntries } from "./due";

/** No verdict takes the full audit for the operator's doing. */
const AUDITOR = "full-audit";

/** What is carried from plan to plan. */
interface Shared {
  sharedRuns: SharedRuns;
  plans: PlansInTurn;
}

/** Audits the plans that are due. Returns false if files changed under one, so that it has to come again. */
export function auditDuePlans(call: Call): Promise<boolean> {
  return call.services.reuseStateDuring(() => auditEachDue(call));
}

async function auditEachDue(plain: Call): Promise<boolean> {
  const { services } = plain;
  await assertWholeLedger(services.ledger, services.workers);
  await awaitSetup(plain);
  const shared = { sharedRuns: new SharedRuns(), plans: new PlansInTurn(services, true) };
  let isDone = true;
  for (const entry of await listDueEntries(services)) {
    const stops = services.ledger.state().listByPrefix(toSelectedStopFacts(entry.name));
    const call = { ...plain, caller: { ...plain.caller, agent: stops.at(-1)?.data.agent ?? AUDITOR } };
    if (!(await withPlanLease(call, entry.name, (lease) => auditEntry(call, lease, entry, shared)))) isDone = false;
  }
  await confirmSelectedStops(services);
  return isDone;
}

async function auditEntry(call: Call, lease: Lease, entry: PlanEntry, { sharedRuns, plans }: Shared): Promise<boolean> {
  const { services } = call;
  const prepare = (): Promise<AuditContext> => prepareAudit(call, lease, entry.name, plans);
  // The failures have to be seen here, so another caller's audit will not do.
  const own = { ...lease, waitedFrom: undefined };
  const isOfTheStop = await isSelectedHere(services, entry);
  const auditContext = await prepare();
  const { state } = auditContext.catalogue;
  const last = state.get(toAuditFact(entry.name))?.data;
  const stops = state.listByPrefix(toSelectedStopFacts(entry.name)).map(({ data }) => data);
  const isNews = (failure: Failure): boolean => !stops.some(({ known }) => hasFailure(known, failure));
  const { branch, start } = locateStart(auditContext);
  const createBlamer = (agent: string): Blamer =>
    new Blamer(auditContext, agent, [], (failure) => dateFailure(last?.history, branch, start, failure));

  const failedHere = await listFailedHere(auditContext, last);
  const first = (await auditPlan(auditContext, own, { jobs: 1, sharedRuns })).trial;
  const doubtful = first?.failures.filter((failure) => isNews(failure) && !hasFailure(failedHere, failure)) ?? [];
  const blamer = doubtful.length > 0 ? createBlamer(AUDITOR) : undefined;
  const mayBeFlake = doubtful.some((failure) => blamer?.hasPassedEarlier(failure));
  const trial = mayBeFlake ? (await auditPlan(await prepare(), own, { jobs: 1 })).trial : first;
  const record = services.ledger.state().get(toAuditFact(entry.name))?.data;
  if (!trial || !record || record.result === "passed") return true;
  if (record.result === "inputs_changed" && !record.is_restless) return false;

  const isSteady = record.result !== "inputs_changed";
  const failures = isSteady ? trial.failures.filter((failure) => hasFailure(first?.failures ?? [], failure)) : [];
  // The record of reads has just been shown to miss something, so it clears nobody.
  const finders: Finder[] = [];
  for (const stop of stops) {
    const hasNews = failures.some((failure) => !hasFailure(stop.known, failure));
    const { objection } = record;
    const isObjected = objection && objection.code !== stop.objection && objection.code !== "environment_fault";
    if (hasNews || isObjected)
      finders.push({
        stop,
        blamed: await createBlamer(stop.agent).blame({ ...trial, failures }, { trustsReads: false }),
        objection: isObjected ? objection : undefined,
      });
  }
  call.signal.throwIfAborted();
  await reportFindings(services, { record, trial, finders, news: isOfTheStop ? failures.filter(isNews) : [] });
  return true;
}
