import type { Key } from "./keyboard";
import { bold, type Line } from "./text/line";

/** The columns that the pager keeps for its mark. */
export const GUTTER = 2;

const MOVES: Record<string, [by: "part" | "page" | "end", direction: 1 | -1]> = {
  j: ["part", 1],
  down: ["part", 1],
  k: ["part", -1],
  up: ["part", -1],
  " ": ["page", 1],
  pagedown: ["page", 1],
  b: ["page", -1],
  pageup: ["page", -1],
  G: ["end", 1],
  end: ["end", 1],
  g: ["end", -1],
  home: ["end", -1],
};

export interface Part<Value = never> {
  /** Keeps the selection on it when the parts around it change. */
  id: string;
  lines: Line[];
  /** Lines above it that are never marked, such as a heading or a blank. */
  above?: Line[] | undefined;
  value?: Value;
}

export function heading(title: string): Line[] {
  return [[], [{ ...bold(title.toUpperCase()), tone: "accent" }]];
}

/** Scrolls through parts, one of which is selected. A part that is taller than the window goes by line by line. */
export class Pager<Value = never> {
  private parts: (Part<Value> & { start: number; end: number })[] = [];
  private index = 0;
  private top = 0;
  /** Keys may come before the first frame. */
  private height = Number.POSITIVE_INFINITY;

  get selected(): Value | undefined {
    return this.parts[this.index]?.value;
  }

  get position(): string {
    return this.total > this.height ? `${Math.floor((100 * (this.top + this.height)) / this.total)}%` : "";
  }

  private get total(): number {
    return this.parts.at(-1)?.end ?? 0;
  }

  /** The selected part stays where it is in the window, unless the reader is at the end and more is added there. */
  setParts(parts: Part<Value>[]): void {
    const before = this.parts[this.index];
    const wasAtEnd = this.top + this.height >= this.total;
    let end = 0;
    this.parts = parts.map((part) => {
      const start = end;
      end += (part.above?.length ?? 0) + part.lines.length;
      return { ...part, start, end };
    });
    const same = this.parts.findIndex(({ id }) => id === before?.id);
    this.index = same >= 0 ? same : Math.max(0, Math.min(this.index, parts.length - 1));
    if (this.top === 0) return;
    const start = this.parts[this.index]?.start ?? 0;
    this.top += start - (before?.start ?? 0);
    if (wasAtEnd) this.scrollTo(Math.max(this.top, start));
  }

  /** `marks` is false where there is nothing to select. */
  lines(height: number, marks: boolean = true): Line[] {
    const hasChanged = height !== this.height;
    this.height = height;
    const current = this.parts[this.index];
    if (current && (hasChanged || current.end <= this.top || current.start >= this.top + height)) this.reveal();
    this.scrollTo(this.top);
    const inView = this.parts.filter(({ start, end }) => end > this.top && start < this.top + height);
    return inView.flatMap((part) => {
      const { above = [], lines, start } = part;
      const from = Math.max(0, this.top - start);
      return [...above, ...lines].slice(from, this.top + height - start).map((line, row): Line => {
        const isMarked = marks && part === current && from + row >= above.length;
        return [{ text: isMarked ? "▌ " : "  ", tone: "accent" }, ...line];
      });
    });
  }

  select(id: string): void {
    this.selectAt(this.parts.findIndex((part) => part.id === id));
  }

  press({ name }: Key): void {
    const [by, direction = 1] = MOVES[name] ?? [];
    const current = this.parts[this.index];
    if (!by || !current) return;
    if (by === "part") {
      const isCut = direction > 0 ? current.end > this.top + this.height : current.start < this.top;
      if (isCut) this.scrollTo(this.top + direction);
      else this.selectAt(this.index + direction);
      return;
    }
    const from = this.top;
    this.scrollTo(from + direction * (by === "end" ? this.total : Math.max(1, this.height - 1)));
    if (by === "end" || this.top === from) this.index = direction > 0 ? this.parts.length - 1 : 0;
    else this.index = this.parts.findIndex(({ end }) => end > this.top);
  }

  private selectAt(index: number): void {
    if (!this.parts[index]) return;
    this.index = index;
    this.reveal();
  }

  /** Scrolls as little as will show the selected part whole, or fill the window with it. */
  private reveal(): void {
    const { start = 0, end = 0 } = this.parts[this.index] ?? {};
    const [low, high] = [Math.min(start, end - this.height), Math.max(start, end - this.height)];
    this.scrollTo(Math.min(Math.max(this.top, low), high));
  }

  private scrollTo(top: number): void {
    this.top = Math.max(0, Math.min(top, this.total - this.height));
  }
}
