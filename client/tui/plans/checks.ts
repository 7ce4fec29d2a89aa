import { describeProof } from "../../../shared/describe-proof";
import type { PlainCheck, PlainStep, PlanProof, StepProof } from "../../../shared/protocol/plan-proof";
import type { CheckResult } from "../../../shared/protocol/results";
import type { PlainChecks } from "../../../shared/protocol/review";
import { TONE_BY_OUTCOME } from "../../cli/views/verdict";
import { STEP_LABELS } from "../../wording/plans";
import { renderReason } from "../board/board-lines";
import { bold, dim, joinWithDots, type Line, type Span, toSpan } from "../text/line";
import { hang, prefixed, wrap } from "../text/wrap";

const OUTPUT_LINES = 10;

/** Renders the checks that approval seals, with nothing shortened, and how far they are proven. */
export function renderCheckSections(checks: PlainChecks | null, proof: PlanProof | null, width: number): Line[][] {
  const steps = proof?.steps ?? checks?.steps;
  if (!steps) return [wrap([dim("This plan has no checks: nothing will prove that its work is done.")], width)];
  const list = (title: Span, items: string[] = []): Line[] =>
    items.length > 0 ? [...wrap([title], width), ...items.flatMap((item) => hang("• ", item, width))] : [];
  return [
    proof ? renderVerdict(proof, width) : hang(dim("Task: "), checks?.task ?? "", width),
    list({ text: "Weaker than the checks that are sealed now", tone: "bad", bold: true }, checks?.weakenings),
    ...steps.map((step) => renderStep(step, width)),
    list(bold("Terms"), checks?.terms),
  ].filter((lines) => lines.length > 0);
}

function renderVerdict({ outcome, strength, is_final, reasons }: PlanProof, width: number): Line[] {
  const verdict = joinWithDots(
    { text: outcome, tone: TONE_BY_OUTCOME[outcome], bold: true },
    strength !== null && { text: describeProof(strength) },
    is_final && dim("as it stood at completion"),
  );
  return [...wrap(verdict, width), ...reasons.flatMap((reason) => renderReason(reason, width))];
}

function renderStep(step: PlainStep | StepProof, width: number): Line[] {
  const run = "status" in step ? step : undefined;
  const title = joinWithDots(
    bold(step.title),
    step.depends_on.length > 0 && dim(`after ${step.depends_on.join(", ")}`),
    run && toSpan(STEP_LABELS[run.status]),
    run?.stale && {
      text: run.results.some(({ selected }) => selected) ? "only a selection ran" : "the files have changed since",
      tone: "warn",
    },
  );
  return [
    ...hang(bold(`${step.id}. `), title, width),
    ...step.checks.flatMap((check) => renderPlainCheck(check, width)),
    ...(run?.results ?? []).flatMap((result, _, all) => renderCheckResult(result, all.length > 1, width)),
  ];
}

export function renderPlainCheck({ kind, text, notes }: PlainCheck, width: number): Line[] {
  return [
    ...hang(dim(kind === "command" ? "   $ " : "   file: "), [{ text, tone: "accent" }], width),
    ...notes.flatMap((note) => hang("     ", [dim(note)], width)),
  ];
}

export function renderCriterion(text: string, isUnproven: boolean, width: number): Line[] {
  return hang(isUnproven ? { text: "   unproven: ", tone: "warn" } : "   • ", text, width);
}

export function renderCheckResult(
  { check, passed, detail, excerpt, output_tail }: CheckResult,
  isOneOfMany: boolean,
  width: number,
): Line[] {
  const text = isOneOfMany ? `${check}: ${detail}` : detail;
  const output = passed ? [] : (excerpt ?? output_tail.split("\n").filter(Boolean).slice(-OUTPUT_LINES));
  return [
    ...hang(passed ? { text: "   passed: ", tone: "good" } : { text: "   failed: ", tone: "bad" }, text, width),
    ...prefixed(
      output.flatMap((line) => wrap(line, width - 5)),
      dim("   │ "),
    ),
  ];
}
