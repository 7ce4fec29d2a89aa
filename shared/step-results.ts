import type { CheckResult, Selected, StepResult } from "./protocol/results";
import { oneLine } from "./text";

const MAX_CHECKS_SHOWN = 3;

export function checksIn({ results, outputs, required_outputs }: StepResult): CheckResult[] {
  return [...results, ...[...outputs, ...required_outputs].flatMap((output) => output.results)];
}

/** Adds up the checks that ran under a selection. Undefined if every one ran whole. */
export function sumSelected(steps: StepResult[]): Selected | undefined {
  const all = steps.flatMap(checksIn).flatMap(({ selected }) => selected ?? []);
  const sum = (key: keyof Selected): number => all.reduce((total, each) => total + each[key], 0);
  return all.length > 0 ? { ran: sum("ran"), left_out: sum("left_out") } : undefined;
}

/** A check that did not pass, with the few lines of its output that matter. */
export function describeFailure({ id, title }: StepResult, { check, detail, excerpt = [] }: CheckResult): string[] {
  return [
    `step ${id} (${oneLine(title, 100)}): ${oneLine(check, 200)}: ${detail}`,
    ...excerpt.map((line) => `    ${line}`),
  ];
}

/** One text for each of the first few checks that failed through no fault of the environment. */
export function describeFirstFailures(steps: StepResult[]): string[] {
  const failures = steps.flatMap((step) =>
    checksIn(step)
      .filter(({ passed, environment_fault }) => !passed && !environment_fault)
      .map((check) => describeFailure(step, check).join("\n")),
  );
  return failures.slice(0, MAX_CHECKS_SHOWN);
}
