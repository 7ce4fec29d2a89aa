import { type ErrorCode, EXIT, UserError } from "../../../shared/errors";
import type { Caller } from "../../../shared/protocol/messages";
import type { AgentList } from "../../../shared/protocol/results";
import type { Assessment, Outcome, PlanAssessment, Reason } from "../../../shared/schemas/doctor";
import { capped } from "../../../shared/text";
import { DEFAULT_SETTINGS } from "../../rules/contract/settings";
import { listAgents } from "../../state/agents/overview";
import { toAuthor } from "../../state/context/call";
import type { Services } from "../../state/context/services";
import { type Catalogue, type PlanEntry, readCatalogue } from "../../state/plans/catalogue";
import { toAuditFact, toStepFacts } from "../../state/plans/facts";
import { pickStrictestProfile } from "../../state/plans/seal";
import { LAYERS_BY_PROFILE } from "./built-in";
import { type Finding, finding, gravestFirst, verdictOf } from "./findings";
import { noteRunningAudit } from "./full-audit-note";
import { noteVerdict } from "./history";
import { toParkedFinding } from "./judge-plan";
import { reportPolicies } from "./judge-policies";
import type { Judgement } from "./judge-records";
import { type JustSeen, judgeWorkspace } from "./judge-workspace";

const FINDING_BY_ERROR: Partial<Record<ErrorCode, Finding["code"]>> = {
  ledger_damaged: "ledger_damaged",
  ledger_too_new: "ledger_unavailable",
  key_mismatch: "ledger_unavailable",
  key_invalid: "ledger_unavailable",
  state_unavailable: "ledger_unavailable",
  invalid_settings: "settings_invalid",
};

export interface Verdict {
  assessment: Assessment;
  /** Every active plan's outcome; the assessment lists only the first few. */
  outcomes: Record<string, Outcome>;
  judgement: Judgement;
}

/** What a verdict is reported with. None of it bears on whether a plan is proven. */
export interface VerdictInputs {
  root: string;
  overrides: Services["overrides"];
  caller: Caller;
  agents: Assessment["agents"];
  /** Says since when each finding has stood. The outcome is the same for every caller. */
  dateFindings(outcome: Outcome, findings: Finding[]): Reason[];
}

/** Returns the one verdict, behind `audit`, `doctor`, `status` and the watcher. It runs no check. */
export async function assessWorkspace(services: Services, caller: Caller, seen?: JustSeen): Promise<Verdict> {
  try {
    return await assessCatalogue(services, await readCatalogue(services), caller, seen);
  } catch (error) {
    const judgement = { plans: [], findings: [judgeError(error)] };
    return concludeVerdict(undefined, judgement, toCircumstances(services, caller, { agents: [], conflicts: [] }));
  }
}

export async function assessCatalogue(
  services: Services,
  catalogue: Catalogue,
  caller: Caller,
  seen?: JustSeen,
): Promise<Verdict> {
  const circumstances = toCircumstances(services, caller, await listAgents(services));
  return concludeVerdict(catalogue, await judgeWorkspace(services, catalogue, seen), circumstances);
}

/** Returns the finding for an error that keeps every plan from being judged. Throws any other error again. */
export function judgeError(error: unknown): Finding {
  const code = error instanceof UserError && FINDING_BY_ERROR[error.code];
  if (!code) throw error;
  return finding(code, null, {
    message: error.message,
    hint: error.hint ?? "Mend the file.",
    problems: error.problems,
  });
}

function toCircumstances(
  services: Services,
  caller: Caller,
  { agents, conflicts }: Pick<AgentList, "agents" | "conflicts">,
): VerdictInputs {
  const active = agents.filter(({ state }) => state === "active").map(({ agent_id }) => agent_id);
  return {
    root: services.workspace.root,
    overrides: services.overrides,
    caller,
    agents: {
      active: capped(active),
      active_count: active.length,
      conflicts: capped(conflicts),
      conflict_count: conflicts.length,
    },
    dateFindings: (outcome, findings) => noteRunningAudit(services, noteVerdict(services, outcome, findings)),
  };
}

/** Turns the findings into the verdict. There is no catalogue if an error kept it from being read. */
export function concludeVerdict(
  catalogue: Catalogue | undefined,
  judgement: Judgement,
  { root, overrides, caller, agents, dateFindings }: VerdictInputs,
): Verdict {
  const { plans } = judgement;
  const general = gravestFirst([...judgement.findings, ...plans.flatMap((plan) => plan.findings)]);
  const decideOutcome = (findings: Finding[]): Pick<Assessment, "outcome" | "exit_code"> =>
    plans.length === 0 && findings.length === 0 ? { outcome: "NO_PLAN", exit_code: EXIT.ok } : verdictOf(findings);
  const parked = catalogue?.entries.filter(({ state }) => state === "parked") ?? [];
  const binding = parked.filter((entry) => catalogue && hasWorkedOn(catalogue, entry, caller)).map(toParkedFinding);
  const reasons = [
    ...dateFindings(decideOutcome(general).outcome, general),
    ...binding.map((found) => ({ ...found, since: new Date().toISOString() })),
  ];

  // A malformed policy may be the very one that a plan breaks.
  const unusable = judgement.findings.filter(({ code }) => code === "policy_invalid");
  const judged = plans.map(({ entry, findings }) => ({ entry, findings: [...unusable, ...findings] }));
  const listed = [...judged, ...parked.map((entry) => ({ entry, findings: [toParkedFinding(entry)] }))];
  const settings = catalogue?.settings ?? DEFAULT_SETTINGS;
  const sealedProfile = pickStrictestProfile(plans.flatMap(({ entry }) => entry.sealed?.seal.profile ?? []));
  const profile = sealedProfile ?? overrides.profile ?? settings.profile;
  const reviews = plans.map(({ review }) => review);
  const assessment: Assessment = {
    ...decideOutcome(reasons),
    workspace: root,
    profile,
    mode: overrides.mode ?? settings.mode,
    reasons: capped(reasons),
    reason_count: reasons.length,
    ...reportPolicies(reasons, reviews),
    active_layers: LAYERS_BY_PROFILE[profile],
    active_plan_count: plans.length,
    plans: Object.fromEntries(
      capped(listed).map(({ entry, findings }) => [entry.name, describePlan(catalogue, entry, findings)]),
    ),
    agents,
  };
  const outcomes = Object.fromEntries(judged.map(({ entry, findings }) => [entry.name, verdictOf(findings).outcome]));
  return { assessment, outcomes, judgement };
}

/** Whether the calling agent sealed or ran the plan. It then stays bound by the plan after leaving its branch. */
function hasWorkedOn({ state }: Catalogue, { name, sealed }: PlanEntry, caller: Caller): boolean {
  const authors = [
    sealed?.actor,
    sealed?.seal.sealed_by,
    ...state.listByPrefix(toStepFacts(name)).map(({ actor: author }) => author),
  ];
  return caller.agent !== undefined && authors.includes(toAuthor(caller));
}

function describePlan(catalogue: Catalogue | undefined, entry: PlanEntry, findings: Finding[]): PlanAssessment {
  const seal = entry.sealed?.seal;
  const audit = catalogue?.state.get(toAuditFact(entry.name));
  const violations = findings.find(({ code }) => code === "seal_violated")?.problems ?? [];
  return {
    plan_name: entry.name,
    plan_id: seal?.plan_id ?? null,
    outcome: verdictOf(findings).outcome,
    state: entry.state === "parked" ? "parked" : seal ? "sealed" : "draft",
    seal: {
      present: seal !== undefined,
      ok: seal !== undefined && !findings.some(({ code }) => code === "seal_violated" || code === "plan_missing"),
      sealed_at: seal?.sealed_at ?? null,
      sealed_by: seal?.sealed_by ?? null,
      violations,
    },
    fresh_audit: { valid: findings.length === 0, audited_at: audit?.at ?? null, steps: audit?.data.steps ?? 0 },
    proof: (findings.length === 0 && audit?.data.proof) || null,
  };
}
