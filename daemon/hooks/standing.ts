// Where one plan stands for an agent that wants to stop. The verdict is the usual one; this only sorts its findings.
import type { StepResult } from "../../shared/protocol/results";
import { checksIn, describeFailure } from "../../shared/step-results";
import { planFlag } from "../../shared/text";
import type { LedgerState } from "../ledger/state";
import { type Catalogue, sealedView } from "../plans/catalogue";
import { auditFact } from "../plans/facts";
import { hasFailedCheck, lastResult } from "../proving/step-records";
import type { Services } from "../services";
import { parkedFinding } from "../verdict/assess";
import type { Finding } from "../verdict/findings";
import { judgeWorkspace, type PlanJudgement } from "../verdict/judge-workspace";
import type { Inputs } from "../workspace/inputs";

/** What the agent can mend. */
const BLOCKING: Finding["code"][] = ["check_failed", "seal_violated", "plan_missing", "plan_parked"];
/** What an audit would settle. */
const UNSETTLED: Finding["code"][] = ["not_audited", "proof_stale", "inputs_changed"];
const MAX_CHECKS_SHOWN = 3;

export interface Standing {
  plan: string;
  state: "proven" | "failing" | "unsettled" | "unknown";
  /** One line, for the person. */
  summary: string;
  /** For the agent, when the plan is failing. */
  details: string[];
  inputs: Inputs;
  fingerprint: string;
}

/** `hasJustAudited`: files that moved during the audit are then no reason for another, nor an excuse for a failure. */
export async function judgeStandings(
  services: Services,
  catalogue: Catalogue,
  plans: string[],
  hasJustAudited: boolean,
): Promise<Standing[]> {
  const entries = catalogue.entries.filter(({ name }) => plans.includes(name));
  const written = await judgeWorkspace(services, catalogue);
  const hasAdditions = entries.some(({ changes }) => changes.strengthenings.length > 0);
  const sealed = hasAdditions ? await judgeWorkspace(services, sealedView(catalogue)) : written;
  return entries.flatMap((entry) => {
    const [asWritten, asSealed] = [written, sealed].map((all) =>
      all.plans.find((plan) => plan.entry.name === entry.name),
    );
    if (entry.state === "parked")
      return toStanding(catalogue.state, { entry, now: undefined, findings: [parkedFinding(entry)] }, false);
    if (!asWritten || !asSealed) return [];
    const standing = toStanding(catalogue.state, asWritten, hasJustAudited);
    const [general] = written.findings;
    if (general && (standing.state === "proven" || general.code === "scan_failed"))
      return { ...standing, state: "unknown", summary: `${general.message}. ${general.hint}` };
    if (standing.state === "proven" || standing.state === "failing" || entry.changes.strengthenings.length === 0)
      return standing;
    // Hooks run outside the agent's sandbox, so they run nothing that has not been sealed.
    const sealedPart = toStanding(catalogue.state, asSealed, hasJustAudited);
    const summary = `the sealed checks of plan ${entry.name} pass, and its additions are not sealed. Seal them: plan-auditor plan verify${planFlag(entry.name)}`;
    return sealedPart.state === "proven" ? { ...sealedPart, state: "unknown", summary } : sealedPart;
  });
}

function toStanding(ledger: LedgerState, { entry, findings, now }: PlanJudgement, hasJustAudited: boolean): Standing {
  const base = {
    plan: entry.name,
    inputs: entry.plan?.contract.inputs ?? null,
    fingerprint: now?.digest ?? "",
    details: [],
  };
  const has = (codes: Finding["code"][]): Finding | undefined => findings.find(({ code }) => codes.includes(code));
  const shown = has(["not_sealed"]) ?? has(BLOCKING) ?? findings[0];
  if (!shown) return { ...base, state: "proven", summary: "" };
  const summary = `${shown.message}. ${shown.hint}`;
  if (!entry.sealed) return { ...base, state: "unknown", summary };

  const audited = ledger.get(auditFact(entry.name))?.data.fingerprint;
  const isOvertaken = hasJustAudited && has(UNSETTLED) !== undefined;
  const failed = (entry.plan?.order ?? []).flatMap((step) => {
    const last = lastResult(ledger, entry.name, step)?.data;
    const counts =
      last && (last.fingerprint === now?.digest || (isOvertaken && (last.fingerprint ?? audited) === audited));
    return counts && hasFailedCheck(last.result) ? [last.result] : [];
  });
  if (failed.length > 0 && (shown.code === "check_failed" || isOvertaken)) {
    const message = shown.code === "check_failed" ? shown.message : `plan ${entry.name} failed its audit`;
    return {
      ...base,
      state: "failing",
      summary: message,
      details: failed.flatMap(failuresOf).slice(0, MAX_CHECKS_SHOWN),
    };
  }
  // Such a failure is that of a missing tool, or of steps that have since been run again.
  if (shown.code === "check_failed") return { ...base, state: hasJustAudited ? "unknown" : "unsettled", summary };
  if (has(BLOCKING))
    return { ...base, state: "failing", summary: shown.message, details: [...shown.problems.slice(0, 5), shown.hint] };
  const isSettled = hasJustAudited || !has(UNSETTLED) || has(["environment_fault"]);
  const cause = shown.problems[0] ? `${shown.message} (${shown.problems[0]}). ${shown.hint}` : summary;
  return { ...base, state: isSettled ? "unknown" : "unsettled", summary: cause };
}

function failuresOf(step: StepResult): string[] {
  return checksIn(step)
    .filter(({ passed, environment_fault }) => !passed && !environment_fault)
    .map((check) => describeFailure(step, check).join("\n"));
}
