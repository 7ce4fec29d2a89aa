import type { CompileResult, FormalizationResult, FormalResult } from "../../../shared/protocol/formal";
import { planFlag } from "../../../shared/text";
import { type Block, indented, type Tone, toned } from "../view";
import { verdictView } from "./verdict";

const TONE_BY_VERDICT: Record<string, Tone> = { PASS: "good", REJECT: "bad", UNKNOWN: "warn" };

export function compileView({ written, results }: CompileResult): Block[] {
  return results.flatMap(({ valid, changed, plan, contract_sha256, anchor_step, errors }): Block[] => {
    if (!valid) return [toned("bad", `Plan ${plan} cannot be compiled:`), ...indented(errors)];
    const state = !changed ? "is up to date" : written ? "is compiled" : "compiles, and was not written";
    return [
      toned("good", `Plan ${plan} ${state}: contract ${contract_sha256} in step ${anchor_step}.`),
      ...(changed && written ? [`Next: plan-auditor plan verify${planFlag(plan)}`] : []),
    ];
  });
}

export function formalizationView({ formalizations }: FormalizationResult): Block[] {
  return formalizations.flatMap(({ plan, valid, errors }) => [
    toned(valid ? "good" : "bad", `Plan ${plan} ${valid ? "matches" : "does not match"} its generated contract.`),
    ...indented(errors),
  ]);
}

export function formalView({ outcome, contracts }: FormalResult): Block[] {
  const perPlan = contracts.flatMap(({ plan, analysis, fast_downward, ordering_note }) => {
    const { verdict, reason, errors, solution_order } = analysis;
    const details = [
      ...errors.filter((error) => error !== reason),
      verdict === "PASS" && `Order: ${solution_order.join(", ")}`,
      fast_downward && `Fast Downward: ${fast_downward.status}: ${fast_downward.reason}`,
      ordering_note,
    ].filter((line) => typeof line === "string");
    return [toned(TONE_BY_VERDICT[verdict] ?? "bad", `Plan ${plan}: ${verdict}: ${reason}`), ...indented(details)];
  });
  return [...perPlan, ...verdictView(outcome, [])];
}
