import { resolve } from "node:path";
import { hasCode } from "../../../shared/errors";
import type { Attention } from "../../../shared/protocol/operator";
import { listDetails } from "../../proof/inbox/show";
import { assessWorkspace } from "../../proof/verdict/assess";
import type { PlanJudgement } from "../../proof/verdict/judge-records";
import { listUnacknowledgedBreaches } from "../../state/agents/breaches";
import { listRepositoryAgents } from "../../state/agents/repository-agents";
import type { Call } from "../../state/context/call";
import { listLivePlaces, readEachPlace } from "../../state/context/places";
import { nameLostFile, selectLosses } from "../../state/journal/losses";
import { findPauseEnd } from "../../state/operator/pause";
import { BLOCK_FACTS, toBlockFacts } from "../../state/plans/facts";
import { readOpenReviews } from "../../state/plans/stored-plans";
import { FLAKY_FACT } from "../../state/plans/test-changes";
import { type Transaction, withReadTransaction } from "../../state/transaction/transaction";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import { listLeftWork } from "../../workflow/changes/left-work";
import { listIssuesNeedingPerson } from "../../workflow/issues/manage";
import { needsThePerson, toPlanSummary } from "../../workflow/runs/detail";
import { findRunReview } from "../../workflow/runs/proposal";
import { listOpenRuns } from "../../workflow/runs/store";
import { summariseReview } from "./plan-list";
import { listTroubledWorktrees } from "./troubled-worktrees";

type Needs = Pick<Attention, "paused_until" | "plans" | "runs" | "issues" | "blocked" | "breaches"> & {
  /** Absolute paths. */
  lost: string[];
};

const DAY_MS = 86_400_000;
const NOTHING: Omit<Attention, "workspace" | "verdict"> = {
  paused_until: null,
  plans: [],
  runs: [],
  issues: [],
  blocked: [],
  breaches: [],
  lost_files: 0,
  test_changes: [],
  flaky: [],
  agents: [],
};

/** Returns this checkout's verdict, and everything that waits for the person in the repository. */
export async function reportAttention(call: Call): Promise<Attention> {
  const { assessment, judgement } = await assessWorkspace(call.services, call.caller);
  const { outcome, reasons, reason_count, mode, workspace } = assessment;
  const needs = await readNeeds(call, judgement.plans).catch((error) => {
    // The verdict says what is wrong with the ledger.
    if (hasCode(error, ...UNUSABLE_LEDGER)) return NOTHING;
    throw error;
  });
  const troubled_worktrees = await listTroubledWorktrees(call);
  return { workspace, verdict: { outcome, reasons, reason_count, mode }, ...needs, troubled_worktrees };
}

async function readNeeds(call: Call, judged: PlanJudgement[]): Promise<typeof NOTHING> {
  const { services } = call;
  const places = listLivePlaces(services);
  const all = await readEachPlace(call, places, async (there, { is_here }) => {
    const plans = is_here ? judged : await judgeIfNeeded(there);
    return withReadTransaction(there, (transaction) => findNeeds(transaction, plans));
  });
  const gather = <T>(pick: (needs: Needs) => T[]): T[] =>
    all.flatMap(({ place, found }) =>
      pick(found).map((row) => (places.length > 1 ? { ...row, worktree: place } : row)),
    );
  const { paused_until, issues } = all.find(({ place }) => place.is_here)?.found ?? NOTHING;
  const lost = new Set(all.flatMap(({ found }) => found.lost));
  for (const { path, worktree, is_restored } of await listLeftWork(call, Date.now() - DAY_MS))
    lost[is_restored ? "delete" : "add"](`${worktree?.path}/${path}`);
  return {
    paused_until,
    plans: gather(({ plans }) => plans),
    runs: gather(({ runs }) => runs),
    issues,
    blocked: gather(({ blocked }) => blocked),
    breaches: gather(({ breaches }) => breaches),
    lost_files: lost.size,
    test_changes: await listDetails(services),
    flaky: services.repository.state().get(FLAKY_FACT)?.data.tests ?? [],
    agents: (await listRepositoryAgents(call)).agents,
  };
}

/** Another checkout's plans are judged only if an agent gave up there, since that takes a scan. */
async function judgeIfNeeded({ services }: Call): Promise<PlanJudgement[]> {
  const hasBlocks = services.ledger.state().listByPrefix(BLOCK_FACTS).length > 0;
  return hasBlocks ? (await assessWorkspace(services, {})).judgement.plans : [];
}

function findNeeds(transaction: Transaction, judged: PlanJudgement[]): Needs {
  const { state, db } = transaction;
  const unproven = judged.filter(({ findings }) => findings.length > 0);
  return {
    paused_until: findPauseEnd(state) ?? null,
    plans: readOpenReviews(transaction.state)
      .filter(({ status }) => status === "proposed")
      .sort((a, b) => b.updated_at.localeCompare(a.updated_at))
      .map((review) =>
        summariseReview(transaction, review, judged.find(({ entry }) => entry.name === review.contract)?.entry),
      ),
    runs: listOpenRuns(transaction)
      .filter((run) => needsThePerson(transaction, run))
      .map((run) => toPlanSummary(run, findRunReview(transaction, run))),
    issues: listIssuesNeedingPerson(transaction),
    blocked: unproven
      .flatMap(({ entry }) => state.listByPrefix(toBlockFacts(entry.name)))
      .map(({ actor: author, at, data }) => ({ agent: /^agent:(.*)/s.exec(author)?.[1] ?? null, ...data, at })),
    breaches: listUnacknowledgedBreaches(db),
    lost: listLostFiles(transaction),
  };
}

function listLostFiles({ db, registry }: Transaction): string[] {
  const open = selectLosses(db, "state = 'open' AND at_ms >= ?", Date.now() - DAY_MS);
  return open.filter(({ isQuiet }) => !isQuiet).map((loss) => resolve(registry.workspace.root, nameLostFile(loss)));
}
