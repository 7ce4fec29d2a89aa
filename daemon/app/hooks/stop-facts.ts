// Gathers what stop-decision.ts decides from.

import { describeFrozenCopy } from "../../proof/audit/frozen";
import { listOpenChanges } from "../../proof/inbox/open-changes";
import { findStandings } from "../../proof/inbox/standings";
import { joinFindings, judgeOnePlan } from "../../proof/verdict/judge-one-plan";
import type { Judgement, PlanJudgement } from "../../proof/verdict/judge-records";
import { judgeWorkspace } from "../../proof/verdict/judge-workspace";
import type { Services } from "../../state/context/services";
import { PACKAGES_FACT, SETUP_RUN_FACT } from "../../state/context/setup-facts";
import { listChanges } from "../../state/journal/read";
import type { TurnSummary } from "../../state/journal/turn-summary";
import { type Catalogue, type PlanEntry, toSealedView } from "../../state/plans/catalogue";
import { type FrozenRecord, toAuditFact, toFrozenFact } from "../../state/plans/facts";
import type { LedgerRecord } from "../../storage/ledger/record";
import { toByteString } from "../../storage/workspace/names";
import { findOwner, listContractFiles } from "./agent-plans";
import type { StopChange, StopFacts, Work } from "./stop-decision";

export interface Stopping {
  agent: string;
  turn: TurnSummary;
  /** The ledger's length when the agent asked to stop. */
  startSeq: number;
  hasJustAudited: boolean;
}

/** Judges the files as they are now, and returns the facts of each of these plans that is still open. */
export async function gatherStopFacts(
  services: Services,
  catalogue: Catalogue,
  plans: string[],
  stopping: Stopping,
): Promise<StopFacts[]> {
  const { agent, turn, hasJustAudited } = stopping;
  // Hooks run outside the agent's sandbox, so they run nothing that has not been sealed.
  const sealed = await judgeWorkspace(services, toSealedView(catalogue));
  const changes = await listChangesHere(services, agent);
  const gathered: StopFacts[] = [];
  let asWritten: Judgement | undefined;
  for (const entry of catalogue.entries.filter(({ name }) => plans.includes(name))) {
    const isParked = entry.state === "parked";
    const judged = isParked
      ? await judgeOnePlan(services, catalogue, entry)
      : sealed.plans.find((each) => each.entry.name === entry.name);
    if (!judged) continue;
    const hasAdditions = entry.changes.strengthenings.length > 0;
    const mayBeProven = hasAdditions && !isParked;
    if (mayBeProven) asWritten ??= await judgeWorkspace(services, catalogue);
    const isProvenAsWritten = mayBeProven && asWritten && joinFindings(asWritten, entry.name).findings.length === 0;
    const passesSelection = hasPassedSelection(catalogue, judged);
    const open = judged.findings.filter(({ code }) => !(passesSelection && code === "not_audited"));
    const findings = isProvenAsWritten ? [] : open;
    gathered.push({
      agent,
      plan: entry.name,
      isSealed: entry.sealed !== undefined,
      owner: findOwner(entry, turn),
      hasEditedPlan: hasEditedPlan(services, catalogue, entry, agent),
      hasAdditions: hasAdditions && !isProvenAsWritten,
      isAlone: turn.isAlone,
      findings,
      passesSelection: passesSelection && !isProvenAsWritten,
      workspaceFinding: isParked ? undefined : sealed.findings[0],
      isPolicyMendable: judged.review.isMendable,
      inputs: judged.entry.plan?.contract.inputs ?? null,
      fingerprint: judged.now?.digest ?? "",
      work: findings.length > 0 ? await findWork(services, catalogue, judged, changes, stopping) : undefined,
      changes,
      told: turn.told,
      ...findPackageFacts(catalogue, entry, agent),
      hasJustAudited,
    });
  }
  return gathered;
}

function hasPassedSelection({ state }: Catalogue, { entry, now }: PlanJudgement): boolean {
  const audit = state.get(toAuditFact(entry.name))?.data;
  const isOfTheseFiles = audit?.fingerprint === now?.digest && !now?.changedOutside?.count;
  return audit?.result === "selected" && audit.contract === entry.plan?.hash && isOfTheseFiles;
}

function findPackageFacts(
  { state }: Catalogue,
  { name }: PlanEntry,
  agent: string,
): Pick<StopFacts, "removedPackages" | "hasPackagesNews"> {
  const [packages, setup] = [state.get(PACKAGES_FACT), state.get(SETUP_RUN_FACT)];
  const folders = Object.entries(packages?.data.folders ?? {});
  return {
    removedPackages: folders.flatMap(([folder, remover]) => (remover === agent ? folder : [])),
    hasPackagesNews: Math.max(packages?.seq ?? 0, setup?.seq ?? 0) > (state.get(toAuditFact(name))?.seq ?? 0),
  };
}

async function listChangesHere(services: Services, agent: string): Promise<StopChange[]> {
  const open = await listOpenChanges(services);
  const standings = await findStandings(services, open, "here");
  const here = open.filter((_, at) => standings[at] === "as shown" || standings[at] === "edited");
  return here.map((change) => ({ ...change, isOwn: change.agents.includes(agent) }));
}

function hasEditedPlan(services: Services, catalogue: Catalogue, entry: PlanEntry, agent: string): boolean {
  const sealedMs = Date.parse(entry.sealed?.seal.sealed_at ?? "") || 0;
  const paths = listContractFiles(catalogue, entry).map(toByteString);
  return listChanges(services, { agents: [agent], paths }).some(({ atMs }) => atMs >= sealedMs);
}

/** Returns the agent's own last audit, if it is of these very files or has only just ended. */
async function findWork(
  services: Services,
  { state, settings }: Catalogue,
  { entry, findings, now }: PlanJudgement,
  changes: StopChange[],
  { agent, turn, startSeq }: Stopping,
): Promise<Work | undefined> {
  const record = state.get(toFrozenFact(entry.name, agent));
  if (!record?.data.blamed || record.data.contract !== entry.plan?.hash) return undefined;
  const frozen = await describeFrozenCopy(services, agent, entry.plan.contract.inputs);
  const isFrozen = Boolean(frozen?.changed.length);
  const work = {
    ...record.data,
    blamed: record.data.blamed,
    isFrozen: isFrozen || record.data.fingerprint !== now?.digest,
  };
  if (record.seq > startSeq) return work;
  const isUnaudited = findings.some(({ code }) => code === "not_audited" || code === "proof_stale");
  const isOfTheseFiles =
    record.data.fingerprint === (isFrozen ? frozen?.fingerprint : now?.digest) && (isFrozen || !isUnaudited);
  const isDecided = record.data.objection?.changes?.some((id) => !changes.some((change) => change.id === id));
  const isSpent = settings.stop !== "background" && mayBeFlake(record, turn);
  return isOfTheseFiles && !isDecided && !isSpent ? work : undefined;
}

/** Whether a stop has been decided on this record, and it has a failure that passed earlier. That is run again. */
function mayBeFlake({ seq, data }: LedgerRecord<FrozenRecord>, { judgedSeq }: TurnSummary): boolean {
  return seq <= judgedSeq && Boolean(data.blamed?.some(({ blame }) => blame === "own" || blame === "other"));
}
