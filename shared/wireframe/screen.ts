import { type Box, measure, place } from "./layout";
import { drawLettering } from "./lettering";
import { backgroundsOf, type Frame } from "./model";
import { circle, clamp, clipped, group, inset, type Rect, rectangle, type Shape } from "./shapes";
import type { View } from "./view";
import { buildLayers } from "./views/build";

export interface Screen {
  frame: Frame;
  width: number;
  height: number;
  shapes: Shape[];
}

type Content = ReturnType<typeof buildLayers> & { anchor: unknown };

const PRESETS: Record<string, [number, number]> = { mobile: [375, 667], landscape: [1024, 640], portrait: [768, 1024] };
const UNSIZED: [number, number] = [720, 120];
const LARGEST = { width: 4000, height: 8000 };

/** Draws a frame over its backgrounds. It grows past its height when the content needs that. */
export function drawScreen(frame: Frame, frames: Frame[]): Screen {
  const stack = [frame, ...backgroundsOf(frame, frames)];
  const [width, wanted] = sizeOf(stack);
  const contents = stack.reverse().map((layer) => ({ anchor: layer.props.anchor, ...buildLayers(layer) }));
  let height = wanted;
  let arranged = arrange(contents, { x: 0, y: 0, w: width, h: height });
  if (arranged.lacking > 0) {
    height = Math.min(LARGEST.height, Math.ceil(height + arranged.lacking));
    arranged = arrange(contents, { x: 0, y: 0, w: width, h: height });
  }
  const canvas = { x: 0, y: 0, w: width, h: height };
  const content = arranged.layers.flatMap((layer) => drawBox(layer, height));
  const shapes = [
    rectangle(canvas, { fill: "paper" }, 8),
    clipped(canvas, content),
    rectangle(canvas, { stroke: "muted", "stroke-width": 1.5 }, 8),
  ];
  return { frame, width, height, shapes };
}

function sizeOf(nearestFirst: Frame[]): [number, number] {
  const { preset, w, h } =
    nearestFirst.find(({ props }) => props.anchor === undefined && (props.preset ?? props.w ?? props.h) !== undefined)
      ?.props ?? {};
  const [width, height] = PRESETS[String(preset)] ?? UNSIZED;
  return [
    clamp(Math.round(Number(w ?? width)), 40, LARGEST.width),
    clamp(Math.round(Number(h ?? height)), 40, LARGEST.height),
  ];
}

function arrange(deepestFirst: Content[], canvas: Rect): { layers: Box[]; lacking: number } {
  const regions = new Map<unknown, Rect>();
  const layers: Box[] = [];
  let lacking = 0;
  const add = (view: View, area: Rect): void => {
    const box = measure(view, area.w);
    place(box, area.x, area.y, area.h);
    lacking = Math.max(lacking, box.contentHeight - area.h);
    layers.push(box);
    noteRegions(box, regions);
  };
  for (const { anchor, content, floating } of deepestFirst) {
    add(content, regions.get(anchor) ?? canvas);
    for (const view of floating) add(view, canvas);
  }
  return { layers, lacking };
}

/** Backwards, so that the first of two equal ids wins. */
function noteRegions(box: Box, regions: Map<unknown, Rect>): void {
  for (const child of box.children.toReversed()) noteRegions(child, regions);
  if (box.view.id !== undefined) regions.set(box.view.id, box);
}

function drawBox(box: Box, bottom: number): Shape[] {
  const { view } = box;
  if (box.y > bottom || box.w < 0.5 || box.h < 0.5) return [];
  const content = view.lettering
    ? drawLettering(view.lettering, inset(box, ...(view.pad ?? [0, 0])))
    : box.children.flatMap((child) => drawBox(child, bottom));
  const shapes = [
    ...(view.paint ? [rectangle(box, view.paint, view.radius)] : []),
    ...(view.draw?.(box) ?? []),
    ...(box.contentHeight > box.h + 0.5 ? [clipped(box, content)] : content),
    ...(view.drawOver?.(box) ?? []),
    ...(view.linked ? [circle(box.x + box.w - 2, box.y + 2, 4, { fill: "accent", stroke: "paper" })] : []),
  ];
  return view.faded ? [group({ opacity: 0.4 }, shapes)] : shapes;
}
