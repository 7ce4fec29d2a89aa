import { printable } from "../../shared/printable";
import type { Progress } from "../../shared/protocol/results";
import { shorten } from "../../shared/text";
import { describeProgress } from "../wording/progress";
import { isTerminal, paint, tell } from "./terminal";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const CLEAR_LINE = "\r\x1b[2K";

/** One line on a terminal's stderr, redrawn in place. Elsewhere only waiting is worth a word. */
export class ProgressLine {
  private timer: NodeJS.Timeout | undefined;
  private text = "";
  private since = 0;
  private frame = 0;

  show(progress: Progress): void {
    if (!isTerminal(process.stderr)) {
      if (progress.kind === "waiting") tell(describeProgress(progress));
      return;
    }
    this.text = printable(describeProgress(progress));
    this.since = performance.now();
    this.timer ??= setInterval(() => this.draw(), FRAME_MS);
  }

  clear(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    process.stderr.write(CLEAR_LINE);
  }

  private draw(): void {
    const seconds = Math.floor((performance.now() - this.since) / 1000);
    const text = shorten(this.text, (process.stderr.columns || 80) - 12);
    process.stderr.write(
      `${CLEAR_LINE}${FRAMES[this.frame++ % FRAMES.length]} ${text} ${paint(`${seconds} s`, "dim")}`,
    );
  }
}
