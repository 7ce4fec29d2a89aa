import type { Lettering } from "../lettering";
import { circle, type Paint, path, type Rect, rectangle, type Shape } from "../shapes";
import { column, fixed, grown, px, row, type View, words } from "../view";
import { type Builders, bySize, glyph, label, type Node, note, progressOf, textOf } from "./parts";

const TEXT_SIZES: Record<string, number> = {
  h1: 44,
  h2: 36,
  h3: 30,
  h4: 25,
  h5: 21,
  h6: 18,
  subtitle1: 16,
  subtitle2: 14,
  body1: 15,
  body2: 13,
  caption: 12,
  overline: 11,
  button: 14,
};

export const CONTENT = {
  Typography: (node) => label(node, { ...textStyle(node), align: String(node.props.align), wrap: !node.props.noWrap }),
  Link: (node) => ({
    ...label(node, { ...textStyle(node), tone: "accent", underline: node.props.underline !== "none" }, "Link"),
    hug: 0,
  }),
  Icon: (node) => glyph(node, node.props.name ?? "", bySize(node, 18, 24, 34)),
  Img: (node) => ({
    ...crossedOut([note(node, "alt")]),
    ratio: node.props.ratio === undefined ? undefined : Math.max(0.1, Number(node.props.ratio)),
  }),
  Placeholder: (node) => ({
    ...crossedOut([
      textOf(node, "label") ? label(node, { bold: true, wrap: true }) : undefined,
      note(node, "description"),
    ]),
    paint: { fill: "wash", stroke: "line", "stroke-dasharray": "6 4" },
  }),
  Avatar: (node) => {
    const side = bySize(node, 28, 40, 56);
    const initials = textOf(node, "label");
    const face = initials
      ? words(initialsOf(initials), { size: side * 0.36, bold: true, align: "center" })
      : glyph(node, "Person", side * 0.6, "muted");
    const radius = { square: 0, rounded: 8 }[String(node.props.variant)] ?? side;
    return row([face], fixed(side, side, { justify: 0.5, paint: { fill: "shade" }, radius }));
  },
  Chip: (node) => ({
    ...label(node, { size: bySize(node, 12, 13, 13), align: "center" }, "Chip"),
    pad: [11, bySize(node, 2, 5, 5)],
    paint: node.props.variant === "outlined" ? { stroke: "line" } : { fill: "shade" },
    radius: 20,
    hug: 0,
  }),
  Badge: (node) => {
    const pill: View = { paint: { fill: "ink" }, radius: 10, hug: 0 };
    if (node.props.variant === "dot") return fixed(10, 10, pill);
    return {
      ...words(textOf(node, "badgeContent") ?? "1", { size: 11, bold: true, tone: "paper", align: "center" }),
      ...pill,
      pad: [6, 2],
    };
  },
  Alert: (node) => {
    const { severity = "success", variant } = node.props;
    const tone = variant === "filled" ? "paper" : "ink";
    const paint: Paint =
      variant === "filled" ? { fill: "ink" } : { fill: variant === "outlined" ? "none" : "wash", stroke: "line" };
    const icon = glyph(node, severity === "success" ? "CheckCircle" : severity, 20, tone);
    return row([icon, grown(label(node, { wrap: true, tone }, "Alert"))], { pad: [14, 11], gap: 10, paint, radius: 6 });
  },
  Snackbar: (node) => {
    const { position = "inline" } = node.props;
    const bar: View = {
      ...label(node, { tone: "paper", wrap: true }, "Message"),
      pad: [16, 12],
      minWidth: 200,
      hug: 0,
      paint: { fill: "ink" },
      radius: 6,
    };
    return position === "inline" ? bar : node.float(bar, String(position), false);
  },
  Progress: (node) => {
    const thickness = { small: 4, large: 10 }[String(node.props.thickness)] ?? 6;
    const share = node.props.value === undefined ? 0.3 : progressOf(node);
    if (node.props.variant === "circular")
      return fixed(40, 40, { draw: (box) => progressRing(box, share, thickness - 1) });
    return {
      minWidth: 160,
      height: px(thickness),
      paint: { fill: "shade" },
      radius: 5,
      draw: (box) => [rectangle({ ...box, w: box.w * share }, { fill: "ink" }, 5)],
    };
  },
  Skeleton: ({ props: { variant } }) => {
    const paint: Paint = { fill: "shade" };
    if (variant === "circular") return fixed(40, 40, { paint, radius: 1000 });
    return {
      paint,
      minWidth: 120,
      minHeight: variant === "text" ? 12 : 56,
      radius: variant === "text" || variant === "rounded" ? 8 : 0,
    };
  },
} satisfies Builders;

function textStyle({ props }: Node): Partial<Lettering> {
  const variant = String(props.variant ?? "body1");
  return {
    size: TEXT_SIZES[variant] ?? 15,
    bold: /^(?:h|subtitle2|button|overline)/.test(variant),
    tone: variant === "caption" || variant === "overline" ? "muted" : "ink",
  };
}

function crossedOut(captions: (View | undefined)[]): View {
  const centred = captions.map(
    (caption) => caption?.lettering && { lettering: { ...caption.lettering, align: "center" } },
  );
  const plate = centred.some(Boolean) && column(centred, { hug: 0.5, pad: [8, 4], paint: { fill: "wash" } });
  return column([plate], {
    justify: 0.5,
    pad: [2, 2],
    minWidth: 160,
    minHeight: 110,
    paint: { fill: "wash", stroke: "line" },
    draw: ({ x, y, w, h }) => [path(["M", x, y, "l", w, h, "M", x + w, y, "l", -w, h], { stroke: "shade" })],
  });
}

function initialsOf(name: string): string {
  if ([...name].length <= 2) return name;
  return name
    .trim()
    .split(/\s+/, 2)
    .map(([first]) => first)
    .join("");
}

function progressRing({ x, y, w, h }: Rect, share: number, thickness: number): Shape[] {
  const [cx, cy, radius] = [x + w / 2, y + h / 2, Math.max(0, Math.min(w, h) - thickness) / 2];
  const angle = Math.min(share, 0.999) * 2 * Math.PI;
  const arc = [
    "M",
    cx,
    cy - radius,
    "A",
    radius,
    radius,
    0,
    share > 0.5 ? 1 : 0,
    1,
    cx + radius * Math.sin(angle),
    cy - radius * Math.cos(angle),
  ];
  return [
    circle(cx, cy, radius, { stroke: "shade", "stroke-width": thickness }),
    path(arc, { stroke: "ink", "stroke-width": thickness }),
  ];
}
