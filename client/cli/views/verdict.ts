import type { Outcome, Reason } from "../../../shared/schemas/doctor";
import { type Block, type Tone, toned } from "../view";

export const TONE_BY_OUTCOME: Record<Outcome, Tone> = { PASS: "good", FAIL: "bad", UNKNOWN: "warn", NO_PLAN: "dim" };

export function verdictView(outcome: Outcome, reasons: Reason[]): Block[] {
  return [toned(TONE_BY_OUTCOME[outcome], `verdict: ${outcome}`), ...reasonsView(reasons)];
}

export function reasonsView(reasons: Omit<Reason, "since">[]): Block[] {
  return reasons.flatMap(({ message, problems, hint }) => [
    `- ${message}`,
    ...problems.map((problem) => `    ${problem}`),
    toned("dim", `  ${hint}`),
  ]);
}
