import type { Outcome, Proof, Reason } from "../../../shared/schemas/doctor";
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

export function describeProof({ strength, tests }: Proof): string {
  const words = {
    exit_code: "exit code only",
    named_tests: `named tests (${tests})`,
    replayed: "replayed",
    red_first: "red first",
    held_out: "held out",
  };
  return strength.map((kind) => (kind === "exit_code" && strength.length > 1 ? "exit code" : words[kind])).join(", ");
}
