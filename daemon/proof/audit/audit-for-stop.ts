// The audit of an agent that wants to stop. It finds out what fails because of that agent, and what is a flake.

import { describeFirstFailures } from "../../../shared/step-results";
import { toAuthor } from "../../state/context/call";
import type { Lease } from "../../state/context/lease";
import { type Failure, type FrozenRecord, toAuditFact, toFrozenFact } from "../../state/plans/facts";
import { assertStillOpen } from "../../state/plans/seal";
import { summariseStepResults } from "../../state/plans/step-records";
import type { LedgerRecord } from "../../storage/ledger/record";
import { findSelected } from "../checks/selector";
import { recordFlakes } from "../inbox/flaky";
import type { AuditContext } from "./audit-context";
import { type Audited, type AuditOptions, auditPlan, listFailedHere, locateStart } from "./audit-plan";
import { type Blamed, Blamer } from "./blame";
import { dateFailure, hasFailure, hasPassedIn, toFlakes } from "./failures";
import { describeFrozenCopy, type FrozenCopy, tryFrozenCopy } from "./frozen";
import { mayLackNeighbours, type Trial } from "./trial";

const MAX_BLAMED = 100;
const RANKS: Blamed["blame"][] = ["own", "red", "other", "unreached"];

export type StopAudit = Partial<Audited> & {
  /** Present if the agent's work was tried without the others' unfinished changes. */
  alone?: FrozenRecord;
};

export interface StopRequest extends AuditOptions {
  agent: string;
  lease: Lease;
  /** Reads the plan and its protected tests afresh, since each run adds to those. */
  prepare(): Promise<AuditContext>;
}

/** What was run: the workspace, the frozen copy, or both. `trial` is the run that the agent is judged by. */
interface Runs {
  shared?: Audited | undefined;
  frozen?: FrozenCopy | undefined;
  trial: Trial;
}

export async function auditForStop(request: StopRequest): Promise<StopAudit> {
  const auditContext = await request.prepare();
  const { call, catalogue, entry, plan } = auditContext;
  const { agent } = request;
  const last = catalogue.state.get(toAuditFact(entry.name))?.data;
  const record = catalogue.state.get(toFrozenFact(entry.name, agent));
  const earlier = record?.data;
  const frozen = await describeFrozenCopy(call.services, agent, plan.contract.inputs);
  if (record && (await isReusable(auditContext, request.lease, record, frozen)))
    return frozen?.changed.length ? { alone: record.data } : {};
  const failedHere = await listFailedHere(auditContext, last);
  const first = await runFirst(auditContext, request, frozen);
  if (!("trial" in first)) return first.shared;

  const { branch, start } = locateStart(auditContext);
  const blamer = new Blamer(auditContext, agent, first.frozen?.entries ?? [], (failure) =>
    dateFailure(last?.history, branch, start, failure),
  );
  const fingerprint = first.frozen?.fingerprint ?? first.shared?.seen?.now.digest ?? "";
  const blamedHere = (earlier?.fingerprint === fingerprint && earlier.blamed) || [];
  const blame = async (trial: Trial): Promise<Blamed[]> =>
    trial.failures.every((failure) => hasFailure(blamedHere, failure))
      ? blamedHere.filter((failure) => hasFailure(trial.failures, failure))
      : blamer.blame(trial);

  const seenHere = first.frozen ? blamedHere : failedHere;
  const seenAtAll = [...(last?.history?.failures ?? []), ...(earlier?.blamed ?? [])];
  const doubtful = first.trial.failures.filter(
    (failure) => blamer.hasPassedEarlier(failure) && !hasFailure(seenHere, failure),
  );
  // A failure that is not new, and not the agent's, is not worth a second run.
  let blamed = doubtful.every((failure) => hasFailure(seenAtAll, failure)) ? await blame(first.trial) : undefined;
  const isRepeated = !blamed || blamed.some((failure) => failure.blame === "own" && hasFailure(doubtful, failure));
  const runs = isRepeated ? await runAgain(first, request) : first;
  if (hasPassed(runs.shared)) return runs.shared;
  blamed = blamed?.filter((failure) => hasFailure(runs.trial.failures, failure)) ?? (await blame(runs.trial));

  // It is new, and fails without the agent's changes too, so the selection itself may be to blame.
  const isUnexplained = (failure: Blamed): boolean =>
    failure.blame === "other" && hasFailure(doubtful, failure) && !hasFailure(seenAtAll, failure);
  if (mayLackNeighbours(runs.trial) && blamed.some(isUnexplained))
    return auditForStop({ ...request, prepare: async () => ({ ...(await request.prepare()), soFar: undefined }) });

  const behind = await blamer.blameBehind(runs.trial, blamed);
  const subject = { plan: entry.name, contract: plan.hash, fingerprint };
  const data = toFrozenRecord(subject, behind?.trial ?? runs.trial, [...(behind?.blamed ?? []), ...blamed], earlier);
  await call.services.ledger.write(({ state, append }) => {
    assertStillOpen(state, entry);
    append({ type: "audit.frozen", actor: toAuthor(call.caller), data, sets: toFrozenFact(entry.name, agent) });
  });
  // Files may have changed since the workspace was audited, while the copies ran.
  return { ...(runs.shared && { audit: runs.shared.audit }), ...(runs.frozen && { alone: data }) };
}

/** Whether the agent's last record is of these files, and either passed or was made while this caller waited. */
async function isReusable(
  { call, plan }: AuditContext,
  { waitedFrom }: Lease,
  { seq, data }: LedgerRecord<FrozenRecord>,
  frozen: FrozenCopy | undefined,
): Promise<boolean> {
  const isFresh = waitedFrom !== undefined && seq > waitedFrom;
  if (data.contract !== plan.hash || !data.blamed) return false;
  if (frozen?.changed.length) return (data.passed || isFresh) && data.fingerprint === frozen.fingerprint;
  return isFresh && data.fingerprint === (await call.services.takeFingerprint({ inputs: plan.contract.inputs })).digest;
}

/** Tries the agent's work. The workspace is audited too, unless that work passes without the others' edits. */
async function runFirst(
  auditContext: AuditContext,
  request: StopRequest,
  frozen: FrozenCopy | undefined,
): Promise<Runs | { shared: Audited }> {
  const { call, entry, plan } = auditContext;
  const { agent, lease, jobs, sharedRuns, prepare } = request;
  if (frozen?.changed.length) {
    const trial = await tryFrozenCopy(auditContext, agent, frozen);
    if (summariseStepResults(trial.steps) === "passed" && !trial.objection) return { frozen, trial };
    // Its work may also rest on theirs, and pass only with it.
    const shared = await auditPlan(await prepare(), lease, { jobs, distrustsFailure: true });
    const failures = trial.failures.filter((failure) => !hasPassedIn(shared.trial?.checks ?? [], failure));
    return hasPassed(shared) ? { shared } : { shared, frozen, trial: { ...trial, failures } };
  }
  const shared = await auditPlan(auditContext, lease, { jobs, sharedRuns, distrustsFailure: true });
  if (hasPassed(shared) || !shared.trial) return { shared };
  const wasOvertaken = call.services.ledger.state().get(toAuditFact(entry.name))?.data.result === "inputs_changed";
  const later = wasOvertaken ? await describeFrozenCopy(call.services, agent, plan.contract.inputs) : undefined;
  return later
    ? { shared, frozen: later, trial: await tryFrozenCopy(await prepare(), agent, later) }
    : { shared, trial: shared.trial };
}

/** Runs the same checks on the same files once more, and keeps only the failures of both runs. */
async function runAgain(first: Runs, { agent, lease, jobs, prepare }: StopRequest): Promise<Runs> {
  const auditContext = await prepare();
  const { frozen } = first;
  const shared = frozen ? first.shared : await auditPlan(auditContext, lease, { jobs, distrustsFailure: true });
  const second = frozen ? await tryFrozenCopy(auditContext, agent, frozen) : (shared?.trial ?? first.trial);
  const passedOnce = (failures: Failure[], other: Trial): Failure[] =>
    failures.filter((failure) => hasPassedIn(other.checks, failure));
  // An audit of the workspace counts for itself what has failed and now passes.
  const flakes = [
    ...passedOnce(second.failures, first.trial),
    ...(frozen ? passedOnce(first.trial.failures, second) : []),
  ];
  await recordFlakes(auditContext.call.services, toFlakes(flakes));
  const isPassedByOthers = (failure: Failure): boolean =>
    Boolean(frozen) && hasPassedIn(shared?.trial?.checks ?? [], failure);
  const failures = second.failures.filter((failure) => !flakes.includes(failure) && !isPassedByOthers(failure));
  return { shared, frozen, trial: { ...second, failures } };
}

function hasPassed(audited: Audited | undefined): audited is Audited & { hasPassed: true } {
  return Boolean(audited?.hasPassed);
}

export function toFrozenRecord(
  subject: Pick<FrozenRecord, "plan" | "contract" | "fingerprint">,
  { context, steps, objection }: Trial,
  blamed: Blamed[],
  earlier: FrozenRecord | undefined,
): FrozenRecord {
  const isOwn = ({ blame }: Blamed): boolean => blame === "own";
  const failedOn = [...(earlier?.failed_on ?? []), ...blamed.filter(isOwn).map(({ file, name }) => ({ file, name }))];
  return {
    ...subject,
    passed: summariseStepResults(steps) === "passed" && !objection,
    failures: objection ? [objection.message, ...objection.problems.slice(0, 10)] : describeFirstFailures(steps),
    blamed: blamed.toSorted((a, b) => RANKS.indexOf(a.blame) - RANKS.indexOf(b.blame)).slice(0, MAX_BLAMED),
    objection,
    selected: findSelected(context, steps),
    failed_on: [...new Map(failedOn.map((each) => [JSON.stringify(each), each])).values()].slice(-MAX_BLAMED),
  };
}
