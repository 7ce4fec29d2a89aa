import type { ComponentName } from "../components";
import { drawIcon } from "../icons";
import type { Lettering } from "../lettering";
import type { Element, Frame, Value } from "../model";
import { clamp, type Paint, path, type Tone, times } from "../shapes";
import { fixed, px, type View, words } from "../view";

/** An element, with what its builder may ask of its surroundings. */
export interface Node extends Element {
  frame: Frame;
  parent?: Node;
  /** Its parent lays children out across. */
  inRow: boolean;
  /** The views of its children. */
  inside(inRow?: boolean): View[];
  /** Shows a view above the screen, at a position such as `topLeft`. */
  float(view: View, position: string, modal: boolean): undefined;
}

export type Builders = Partial<Record<ComponentName, (node: Node) => View | undefined>>;

export const OUTLINED: Paint = { fill: "paper", stroke: "line" };
export const DASHES: Record<string, string> = { dashed: "6 4", dotted: "1 4" };
export const SPACING = 8;

const LOREM = "Lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor ut labore et magna".split(
  " ",
);
const WORDS_PER_LINE = 9;

/** The element's label, or the filler that it asks for, or else the fallback, or else a little filler. */
export function label(node: Node, style: Partial<Lettering> = {}, fallback?: string): View {
  const written = textOf(node, "label") ?? (node.filler ? undefined : fallback);
  if (written !== undefined) return words(written, style);
  const { unit, amount } = node.filler ?? { unit: "words", amount: 2 };
  const lorem = (count: number, from: number): string =>
    times(count, (index) => LOREM[(from + index) % LOREM.length]).join(" ");
  const text =
    unit === "words"
      ? lorem(amount, 0)
      : times(amount, (line) => lorem(WORDS_PER_LINE, line * WORDS_PER_LINE)).join("\n");
  const look = node.props.filler ?? node.frame.props.filler;
  const mask = look === "lorem" ? undefined : look === "squiggle" ? look : "blocks";
  if (unit === "words" || !style.wrap) return words(text, { ...style, mask });
  return { children: text.split("\n").map((line) => words(line, { ...style, mask, wrap: false })) };
}

export function note(node: Node, property: string): View | undefined {
  const text = textOf(node, property);
  return text ? words(text, { size: 12, tone: "muted", wrap: true }) : undefined;
}

export function glyph(node: Node, name: Value | undefined, side = 20, tone: Tone = "ink"): View | undefined {
  if (name === undefined || name === "none") return undefined;
  return fixed(side, side, { draw: (box) => [drawIcon(String(name), box, tone, node.frame.icons)] });
}

export function rule(upright: boolean, dashes?: string): View {
  const paint: Paint = { stroke: "line", "stroke-dasharray": dashes };
  if (upright)
    return {
      width: px(1),
      minHeight: 20,
      stretch: true,
      draw: ({ x, y, h }) => [path(["M", x + 0.5, y, "v", h], paint)],
    };
  return { height: px(1), minWidth: 20, draw: ({ x, y, w }) => [path(["M", x, y + 0.5, "h", w], paint)] };
}

export function underlined(view: View, stroke: Tone = "shade", thickness = 1): View {
  return {
    ...view,
    draw: ({ x, y, w, h }) => [path(["M", x, y + h - thickness / 2, "h", w], { stroke, "stroke-width": thickness })],
  };
}

export function textOf({ props }: Element, property: string): string | undefined {
  const value = props[property];
  return typeof value === "string" ? value : undefined;
}

export function numberOf({ props }: Element, property: string, fallback: number, least: number, most: number): number {
  return clamp(Number(props[property] ?? fallback), least, most);
}

/** One of three measures, by the `size` of the element or of its group. */
export function bySize(node: Node, small: number, medium: number, large: number): number {
  const size = node.props.size ?? (node.parent?.name === "ToggleButtonGroup" && node.parent.props.size);
  return size === "small" ? small : size === "large" ? large : medium;
}

/** How far `value` lies from `min` to `max`, from 0 to 1. */
export function progressOf({ props: { value = 0, min = 0, max = 100 } }: Element): number {
  return clamp((Number(value) - Number(min)) / (Number(max) - Number(min) || 1), 0, 1);
}

export function isVertical({ props }: Element): boolean {
  return props.orientation === "vertical";
}
