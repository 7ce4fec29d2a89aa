import type { Size } from "../display";
import type { Key } from "../keyboard";
import { GUTTER, Pager } from "../pager";
import type { Line } from "../text/line";
import { fit } from "../text/wrap";

/** Text in a dialog that the person must have had on screen, down to its end, before they go on. */
export class Reading {
  hasReachedEnd = false;
  private readonly pager = new Pager();

  constructor(private readonly layOut: (width: number) => Line[]) {}

  lines({ width, height }: Size): Line[] {
    const all = this.layOut(width - GUTTER);
    const fits = all.length <= height;
    this.pager.setParts([{ id: "text", lines: all }]);
    const shown = this.pager.lines(fits ? all.length : Math.max(1, height - 1), false);
    const isAtEnd = fits || this.pager.position === "100%";
    this.hasReachedEnd ||= isAtEnd;
    if (fits) return shown;
    const text = isAtEnd ? "That is all." : `↓ ${this.pager.position} shown: Enter shows more`;
    return [...shown, fit([{ text, tone: isAtEnd ? "dim" : "warn" }], width)];
  }

  press(key: Key): void {
    this.pager.press(key.name === "enter" || key.name === "y" ? { ...key, name: "pagedown" } : key);
  }
}
