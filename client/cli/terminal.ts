import { printable } from "../../shared/printable";
import type { Tone } from "./view";

const COLOURS: Record<Tone, number> = { good: 32, bad: 31, warn: 33, dim: 2 };

export function paint(text: string, tone: Tone | undefined): string {
  return tone && !process.env.NO_COLOR ? `\x1b[${COLOURS[tone]}m${text}\x1b[0m` : text;
}

export function isTerminal(stream: { isTTY?: boolean }): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

export function tell(text: string, tone?: Tone): void {
  process.stderr.write(`${paint(printable(text), isTerminal(process.stderr) ? tone : undefined)}\n`);
}
