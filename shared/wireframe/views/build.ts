import type { Element, Frame } from "../model";
import { clamp, type Rect, rectangle, type Shape } from "../shapes";
import { column, type View } from "../view";
import { CONTAINERS } from "./containers";
import { CONTENT } from "./content";
import { FIGURES } from "./figures";
import { INPUTS } from "./inputs";
import { NAVIGATION } from "./navigation";
import { type Builders, type Node, numberOf, SPACING } from "./parts";

const BUILDERS: Required<Builders> = { ...CONTAINERS, ...NAVIGATION, ...INPUTS, ...CONTENT, ...FIGURES };

/** A frame's content, then whatever floats above it. Each layer covers the whole screen. */
export function buildLayers(frame: Frame): { content: View; floating: View[] } {
  const floating: View[] = [];

  function build(element: Element, parent: Node | undefined, inRow: boolean): View | undefined {
    const node: Node = {
      ...element,
      frame,
      parent,
      inRow,
      inside: (asRow = false) => element.children.flatMap((child) => build(child, node, asRow) ?? []),
      float: (view, position, modal) => void floating.push(layer(withCommonSettings(view, node), position, modal)),
    };
    const view = BUILDERS[element.name](node);
    return view && withCommonSettings(view, node);
  }

  return { content: { ...build(frame, undefined, false), id: undefined }, floating };
}

function withCommonSettings(view: View, node: Node): View {
  const { padding, disabled, to, scrollbar = "none" } = node.props;
  const pad = numberOf(node, "padding", 0, 0, 50) * SPACING;
  return {
    ...view,
    ...sizing(node),
    ...(padding !== undefined && { pad: [pad, pad] }),
    ...(scrollbar !== "none" && { drawOver: (box) => scrollbars(node, box) }),
    id: node.id,
    faded: disabled === true,
    linked: to !== undefined,
  };
}

function sizing({ sizes: [first, second], name, inRow }: Node): View {
  if (!first) return {};
  if (second) return { width: first, height: second };
  // One size is the width, but a weight or a spacer only makes sense along the parent's direction.
  return !inRow && (name === "Spacer" || first.unit === "weight") ? { height: first } : { width: first };
}

function layer(view: View, position: string, modal: boolean): View {
  const share = (start: RegExp, end: RegExp): number => (start.test(position) ? 0 : end.test(position) ? 1 : 0.5);
  const paint = modal ? ({ fill: "scrim", "fill-opacity": 0.45 } as const) : undefined;
  return column([{ ...view, hug: share(/left/i, /right/i) }], {
    justify: share(/top/, /bottom/),
    pad: [16, 16],
    paint,
    radius: 8,
  });
}

function scrollbars(node: Node, { x, y, w, h }: Rect): Shape[] {
  const length = clamp(Number(node.props.scrollbarHandle ?? 30) / 100, 0.05, 1);
  const start = (numberOf(node, "scrollbarValue", 0, 0, 100) / 100) * (1 - length);
  const bars = {
    vertical: { x: x + w - 7, y: y + h * start, w: 5, h: h * length },
    horizontal: { x: x + w * start, y: y + h - 7, w: w * length, h: 5 },
  };
  return Object.entries(bars)
    .filter(([axis]) => [axis, "both"].includes(String(node.props.scrollbar)))
    .map(([, bar]) => rectangle(bar, { fill: "line" }, 3));
}
