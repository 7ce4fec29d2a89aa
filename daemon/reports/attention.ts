import { hasCode } from "../../shared/errors";
import type { Attention } from "../../shared/protocol/operator";
import { unacknowledgedBreaches } from "../agents/breaches";
import { listAgents } from "../agents/overview";
import type { Call } from "../call";
import { atDesk, type Desk } from "../desk/desk";
import { pausedUntil } from "../hooks/pause";
import { issuesForThePerson } from "../issues/manage";
import { UNUSABLE_LEDGER } from "../ledger/damage";
import { auditFact, blockFacts } from "../plans/facts";
import { openReviews } from "../review/store";
import { needsThePerson, toPlanSummary } from "../runs/detail";
import { reviewOf } from "../runs/proposal";
import { openRuns } from "../runs/store";
import { assess } from "../verdict/assess";
import type { PlanJudgement } from "../verdict/judge-workspace";
import { summariseReview } from "./plan-list";

type Needs = Omit<Attention, "workspace" | "verdict" | "agents">;

const NOTHING: Needs = { paused_until: null, plans: [], runs: [], issues: [], blocked: [], breaches: [], guards: [] };

export async function attention(call: Call): Promise<Attention> {
  const { services } = call;
  const { assessment, judgement } = await assess(services, call.caller);
  const { outcome, reasons, reason_count, mode, workspace } = assessment;
  const needs = await atDesk(call, (desk) => findNeeds(desk, judgement.plans)).catch((error) => {
    // The verdict says what is wrong with the ledger.
    if (hasCode(error, ...UNUSABLE_LEDGER)) return undefined;
    throw error;
  });
  const agents = needs ? (await listAgents(services)).agents : [];
  return { workspace, verdict: { outcome, reasons, reason_count, mode }, ...(needs ?? NOTHING), agents };
}

function findNeeds(desk: Desk, judged: PlanJudgement[]): Needs {
  const { state, db } = desk;
  const unproven = judged.filter(({ findings }) => findings.length > 0);
  return {
    paused_until: pausedUntil(state) ?? null,
    plans: openReviews(desk)
      .filter(({ status }) => status === "proposed")
      .sort((a, b) => b.updated_at.localeCompare(a.updated_at))
      .map((review) =>
        summariseReview(desk, review, judged.find(({ entry }) => entry.name === review.contract)?.entry),
      ),
    runs: openRuns(desk)
      .filter((run) => needsThePerson(desk, run))
      .map((run) => toPlanSummary(run, reviewOf(desk, run))),
    issues: issuesForThePerson(desk),
    blocked: unproven
      .flatMap(({ entry }) => state.under(blockFacts(entry.name)))
      .map(({ actor, at, data }) => ({ agent: /^agent:(.*)/s.exec(actor)?.[1] ?? null, ...data, at })),
    breaches: unacknowledgedBreaches(db),
    guards: unproven.flatMap(({ entry: { name: plan }, findings }) => {
      const { objection, fingerprint = "" } = state.get(auditFact(plan))?.data ?? {};
      if (!objection || !findings.some(({ code }) => code === "guards_changed")) return [];
      return {
        plan,
        message: objection.message,
        problems: objection.problems,
        diff: objection.diff ?? [],
        fingerprint,
      };
    }),
  };
}
