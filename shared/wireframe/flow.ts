import { Graph, layout } from "@dagrejs/dagre";
import { drawLettering, type Lettering, textWidth } from "./lettering";
import { descendants } from "./model";
import type { Screen } from "./screen";
import { group, path, rectangle, type Shape } from "./shapes";

export interface Picture {
  width: number;
  height: number;
  shapes: Shape[];
}

interface Arrow {
  from: string;
  to: string;
  caption: Lettering;
}

interface Point {
  x: number;
  y: number;
}

const MARGIN = 16;
const TITLE_HEIGHT = 28;
/** More could not be told apart, and graph layout slows steeply. */
const MAX_ARROWS = 60;

/** Sets screens out as a flow chart, each under its id. */
export function drawFlow(screens: Screen[], direction: "TB" | "LR"): Picture {
  const graph = new Graph();
  graph.setGraph({ rankdir: direction, nodesep: 48, edgesep: 32, ranksep: 64, marginx: MARGIN, marginy: MARGIN });
  for (const [index, { width, height }] of screens.entries())
    graph.setNode(String(index), { width, height: height + TITLE_HEIGHT });
  const arrows = arrowsOf(screens).slice(0, MAX_ARROWS);
  for (const { from, to, caption } of arrows)
    graph.setEdge(from, to, { width: Math.min(220, textWidth(caption) + 12), height: 24, labelpos: "c" });
  // An unseen edge makes a screen without arrows follow its neighbour in the chosen direction.
  const isLoose = (index: number): boolean => !arrows.some(({ from, to }) => [from, to].includes(String(index)));
  for (let index = 1; index < screens.length; index++) {
    if (isLoose(index) || isLoose(index - 1)) graph.setEdge(String(index - 1), String(index), {});
  }
  layout(graph);

  const corner = (index: number): Point => {
    const { x, y, width, height } = graph.node(String(index));
    return { x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
  };
  const placed = screens.map(({ frame, width, shapes }, index) => {
    const { x, y } = corner(index);
    const title = drawLettering(
      { text: frame.id ? `#${frame.id}` : "", size: 16, bold: true, tone: "muted" },
      { x: 2, y: -TITLE_HEIGHT, w: width - 2, h: TITLE_HEIGHT },
    );
    return group({ transform: `translate(${x} ${y + TITLE_HEIGHT})` }, [...title, ...shapes]);
  });
  const drawn = arrows.flatMap(({ from, to, caption }) => {
    const { points, x, y, width, height } = graph.edge(from, to);
    // Dagre's box includes the title, so an end on its top is moved down to the screen's own edge.
    const route = (points as Point[]).map((point, index, all) => {
      const end = index === 0 ? from : index === all.length - 1 ? to : undefined;
      return end === undefined ? point : { x: point.x, y: Math.max(point.y, corner(Number(end)).y + TITLE_HEIGHT) };
    });
    const plate = { x: x - width / 2, y: y - height / 2, w: width, h: height };
    return [
      ...drawArrow(route),
      ...(caption.text ? [rectangle(plate, { fill: "canvas" }, 4), ...drawLettering(caption, plate)] : []),
    ];
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width: Math.ceil(width), height: Math.ceil(height), shapes: [...placed, ...drawn] };
}

/** One arrow for each ordered pair of screens, named after the first element that links them. */
function arrowsOf(screens: Screen[]): Arrow[] {
  return screens.flatMap(({ frame }, from) => {
    const links = [frame, ...descendants(frame)].filter(({ props }) => props.to !== undefined);
    return screens.flatMap((target, to): Arrow[] => {
      const link = links.find(({ props }) => props.to === target.frame.id);
      if (!link || from === to) return [];
      return [
        {
          from: String(from),
          to: String(to),
          caption: { text: String(link.props.label ?? ""), size: 14, tone: "accent", align: "center" },
        },
      ];
    });
  });
}

function drawArrow(route: Point[]): Shape[] {
  const [before, tip] = route.slice(-2);
  if (!before || !tip) return [];
  const angle = Math.atan2(tip.y - before.y, tip.x - before.x);
  const barb = (turn: number): number[] => [tip.x - 13 * Math.cos(angle + turn), tip.y - 13 * Math.sin(angle + turn)];
  return [
    path(["M", ...route.flatMap(({ x, y }) => [x, y])], { stroke: "accent", "stroke-width": 2 }),
    path(["M", tip.x, tip.y, ...barb(0.45), ...barb(-0.45), "z"], { fill: "accent" }),
  ];
}
