import { shorten } from "../text";
import type { Lettering } from "./lettering";
import { type Size, WIREFRAME_LIMITS } from "./model";
import type { Paint, Rect, Shape } from "./shapes";

/** A flex box. Every component is built of these, so layout and drawing know nothing of components. */
export interface View {
  children?: View[];
  /** Children run across, not down. */
  row?: boolean;
  gap?: number;
  /** At the sides, and above and below. */
  pad?: [number, number];
  /** Where children sit along the axis when there is room left, from 0 (start) to 1 (end). */
  justify?: number;
  width?: Size;
  height?: Size;
  minWidth?: number;
  minHeight?: number;
  /** Width over height. */
  ratio?: number;
  /** In a column it keeps its own width, and sits at this share of the room left. */
  hug?: number;
  /** In a row it takes the full height. */
  stretch?: boolean;
  /** The edge of the screen that a drawer keeps to. */
  side?: "left" | "right";

  paint?: Paint;
  radius?: number;
  lettering?: Lettering;
  draw?: (box: Rect) => Shape[];
  drawOver?: (box: Rect) => Shape[];
  faded?: boolean;
  linked?: boolean;
  id?: string;
}

export const FILL: Size = { unit: "weight", amount: 1 };
export const px = (amount: number): Size => ({ unit: "px", amount });

/** What a component leaves out is written as `condition && view`. */
export type Part = View | false | undefined | "";

export function column(parts: Part[], rest: View = {}): View {
  return { children: parts.filter((part) => typeof part === "object"), ...rest };
}

export function row(parts: Part[], rest: View = {}): View {
  return column(parts, { row: true, ...rest });
}

export function words(text: string, style: Partial<Lettering> = {}): View {
  return { lettering: { text: shorten(text, WIREFRAME_LIMITS.textCharacters), size: 14, ...style } };
}

export function fixed(width: number, height: number, rest: View): View {
  return { width: px(width), height: px(height), ...rest };
}

export function grown(view: View): View {
  return { ...view, width: FILL };
}

export function between(views: View[], separator: View): View[] {
  return views.flatMap((view, index) => (index === 0 ? [view] : [separator, view]));
}
