import { drawIcon } from "../icons";
import { circle, inset, path, type Rect, rectangle, type Shape, type Tone, times } from "../shapes";
import { column, FILL, fixed, grown, row, type View, words } from "../view";
import { type Builders, glyph, label, type Node, numberOf, OUTLINED, textOf } from "./parts";

const SERIES_TONES: Tone[] = ["muted", "line", "shade"];
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const FIGURES = {
  Chart: (node) => {
    const title = textOf(node, "label") && label(node, { bold: true });
    const keys = SERIES_TONES.map((fill) => fixed(28, 8, { paint: { fill }, radius: 4 }));
    const legend = node.props.legend === true && row(keys, { gap: 12, justify: 0.5 });
    const plot: View = { height: FILL, draw: (box) => chart(node, box) };
    return column([title, plot, legend], {
      pad: [12, 12],
      gap: 8,
      minWidth: 240,
      minHeight: 170,
      paint: OUTLINED,
      radius: 6,
    });
  },
  Map: (node) => ({
    minWidth: 240,
    minHeight: 170,
    paint: { fill: "wash", stroke: "line" },
    draw: (box) => map(node, box),
  }),
  Calendar: calendar,
} satisfies Builders;

/** Uneven, and the same on every drawing: from 0.25 to 0.95. */
function sample(index: number): number {
  return 0.25 + ((index * 0.618 + 0.3) % 1) * 0.7;
}

function chart(node: Node, box: Rect): Shape[] {
  const { variant = "bar", axes } = node.props;
  const { x, y, w, h } = box;
  const count = Math.floor(numberOf(node, "series", 6, 2, 24));
  if (variant === "pie" || variant === "donut") return pie(box, count, variant === "donut");
  const frame = axes === false ? [] : [path(["M", x, y, "v", h, "h", w], { stroke: "line" })];
  if (variant === "line" || variant === "area") {
    const points = times(count, (index) => [x + (w * index) / (count - 1), y + h * (1 - sample(index))]).flat();
    const area = variant === "area" ? [path(["M", x, y + h, ...points, x + w, y + h], { fill: "shade" })] : [];
    return [...area, ...frame, path(["M", ...points], { stroke: "muted", "stroke-width": 2 })];
  }
  const bars = times(count, (index) => {
    const bar = { x: x + (w * index) / count, y: y + h * (1 - sample(index)), w: w / count, h: h * sample(index) };
    return rectangle(inset(bar, variant === "histogram" ? 0.5 : bar.w / 6, 0), { fill: "line" });
  });
  return [...bars, ...frame];
}

function pie({ x, y, w, h }: Rect, count: number, hollow: boolean): Shape[] {
  const [cx, cy, radius] = [x + w / 2, y + h / 2, Math.min(w, h) / 2];
  const rim = (index: number): number[] => {
    const angle = 2 * Math.PI * (index / count) ** 1.2;
    return [cx + radius * Math.sin(angle), cy - radius * Math.cos(angle)];
  };
  const slices = times(count, (index) =>
    path(["M", cx, cy, ...rim(index), "A", radius, radius, 0, count === 2 ? index : 0, 1, ...rim(index + 1), "z"], {
      fill: SERIES_TONES[index % 3],
      stroke: "paper",
    }),
  );
  return hollow ? [...slices, circle(cx, cy, radius * 0.55, { fill: "paper" })] : slices;
}

function map(node: Node, { x, y, w, h }: Rect): Shape[] {
  const streets = times(4, (index) => [
    "M",
    x + w * (0.1 + index * 0.24),
    y + 2,
    "l",
    w * 0.08,
    h - 4,
    "M",
    x + 2,
    y + h * (0.2 + index * 0.22),
    "l",
    w - 4,
    -h * 0.1,
  ]);
  const spots = times(
    numberOf(node, "pins", 1, 0, 20),
    (index) => [x + w * (sample(index) - 0.1), y + h * (sample(index * index + 2) - 0.1)] as const,
  );
  const pins = spots.map(([left, top]) =>
    drawIcon(textOf(node, "icon") ?? "Place", { x: left - 12, y: top - 22, w: 24, h: 24 }, "ink"),
  );
  const route = path(["M", x + w * 0.14, y + h * 0.82, "l", w * 0.25, -h * 0.25, w * 0.25, 0, w * 0.2, -h * 0.4], {
    stroke: "muted",
    "stroke-width": 2,
    "stroke-dasharray": "6 5",
  });
  const compass = drawIcon("ArrowUpward", { x: x + w - 28, y: y + 6, w: 22, h: 22 }, "muted");
  return [
    path(streets.flat(), { stroke: "shade", "stroke-width": 3 }),
    ...(node.props.path ? [route] : []),
    ...pins,
    ...(node.props.compass ? [compass] : []),
  ];
}

function calendar(node: Node): View {
  const { variant, value, today, weekStart, weekdays, header, events } = node.props;
  const cell = (text: string, tone: Tone, rest: View = {}): View => ({
    ...words(text, { size: 12, align: "center", tone }),
    width: FILL,
    pad: [0, variant === "compact" ? 2 : 5],
    radius: 6,
    ...rest,
  });
  const day = (number: number): View => {
    if (number < 1 || number > 31) return { width: FILL };
    if (number === value) return cell(String(number), "paper", { paint: { fill: "ink" } });
    const dot = ({ x, y, w, h }: Rect): Shape[] =>
      events && number % 5 === 3 ? [circle(x + w / 2, y + h - 2, 1.5, { fill: "muted" })] : [];
    return cell(String(number), "ink", { paint: number === today ? { stroke: "muted" } : undefined, draw: dot });
  };
  const week = (index: number): View => row(times(7, (weekday) => day(index * 7 + weekday - 1)));
  const title = words(textOf(node, "month") ?? (variant === "year" ? "Year" : "Month"), {
    bold: true,
    align: "center",
  });
  const heading = header !== false && row([glyph(node, "ChevronLeft"), grown(title), glyph(node, "ChevronRight")]);
  const names =
    weekdays !== false &&
    row([...(weekStart === "mon" ? "MTWTFSS" : "SMTWTFS")].map((letter) => cell(letter, "muted")));
  const body =
    variant === "year"
      ? times(3, (index) => row(MONTHS.slice(index * 4, index * 4 + 4).map((month) => cell(month, "ink"))))
      : [
          names,
          ...(variant === "week" ? [week(Math.floor((numberOf(node, "value", 8, 1, 31) + 1) / 7))] : times(5, week)),
        ];
  return column([heading, ...body], { pad: [10, 10], gap: 2, minWidth: 250, hug: 0, paint: OUTLINED, radius: 6 });
}
