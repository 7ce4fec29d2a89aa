import { tryJson } from "../../../../shared/loose";
import type { Assignment } from "../assignment";

/** How to run one host's CLI headless, with the prompt on stdin. */
export interface AgentCli {
  package: string;
  /** `model` is undefined for the CLI's own choice. */
  args(
    access: Assignment["access"],
    model: string | undefined,
    maxSteps: number | undefined,
    checks: string[][],
  ): string[];
  env?(access: Assignment["access"]): Record<string, string>;
  read(stdout: string): Transcript;
}

interface Transcript {
  /** Undefined if the output does not show that it finished. */
  text: string | undefined;
  error: string | undefined;
  /** It stopped at `max_steps`, which is no failure whatever its exit code. */
  isAtBound?: boolean;
  input_tokens: number;
  output_tokens: number;
}

/** The records of JSON Lines. Other lines are a wrapper's or a plugin's chatter. */
export function recordsIn(stdout: string): unknown[] {
  return stdout.split("\n").flatMap((line) => (/^[[{]/.test(line) && tryJson(line)) || []);
}

/** The value at a dotted path, in output whose shape may change with any release. */
export function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

export function textAt(value: unknown, path: string): string | undefined {
  const text = at(value, path);
  return typeof text === "string" ? text : undefined;
}

export function sumAt(values: unknown[], ...paths: string[]): number {
  const counts = values.flatMap((value) => paths.map((path) => at(value, path)));
  return counts.reduce<number>((sum, count) => (Number.isSafeInteger(count) ? sum + Number(count) : sum), 0);
}

export function ofType(records: unknown[], type: string): unknown[] {
  return records.filter((record) => at(record, "type") === type);
}
