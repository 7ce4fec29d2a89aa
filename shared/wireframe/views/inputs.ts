import { drawIcon } from "../icons";
import { circle, inset, type Paint, type Rect, rectangle, type Shape, times } from "../shapes";
import { between, column, FILL, fixed, grown, px, row, type View, words } from "../view";
import {
  type Builders,
  bySize,
  glyph,
  isVertical,
  label,
  type Node,
  note,
  numberOf,
  OUTLINED,
  progressOf,
  rule,
  SPACING,
  textOf,
  underlined,
} from "./parts";

export const INPUTS = {
  Button: button,
  ButtonGroup: buttonGroup,
  ToggleButtonGroup: buttonGroup,
  ToggleButton: (node) => {
    const side = bySize(node, 30, 38, 46);
    const paint: Paint = {
      fill: node.props.selected ? "shade" : "none",
      stroke: node.parent?.name === "ToggleButtonGroup" ? "none" : "line",
    };
    return row([glyph(node, node.props.icon ?? "")], fixed(side, side, { justify: 0.5, paint, radius: 5 }));
  },
  Fab: (node) => {
    const side = bySize(node, 40, 48, 56);
    const icon = node.props.icon ?? "Add";
    const caption = node.props.variant === "extended" && words(String(icon), { tone: "paper", bold: true });
    return row([glyph(node, icon, 24, "paper"), caption], {
      height: px(side),
      pad: [(side - 24) / 2, 0],
      gap: SPACING,
      hug: 0,
      paint: { fill: "ink" },
      radius: side,
    });
  },
  TextField: (node) => field(node, textOf(node, "value") ?? textOf(node, "defaultValue")),
  Select: (node) => {
    const chosen = node.children.find(({ props }) => props.selected);
    const options = node.inside();
    const menu = options.length > 0 && column(options, { paint: OUTLINED, radius: 6, pad: [4, 4] });
    return column([field(node, textOf(node, "value") ?? (chosen && textOf(chosen, "label"))), menu], { gap: 4 });
  },
  Option: (node) => {
    const { startIcon, endIcon, selected } = node.props;
    const parts = [
      glyph(node, startIcon),
      grown(column([label(node, {}, "Option"), note(node, "subtext")])),
      glyph(node, endIcon ?? (selected ? "Check" : undefined), 16),
    ];
    return row(parts, { pad: [8, 6], gap: SPACING, radius: 4, paint: selected ? { fill: "wash" } : undefined });
  },
  Control: (node) => {
    const side = bySize(node, 16, 20, 24);
    return fixed(node.props.variant === "switch" ? side * 1.8 : side, side, { draw: (box) => control(node, box) });
  },
  Slider: (node) => {
    const draw = (box: Rect): Shape[] => slider(box, progressOf(node), isVertical(node));
    return isVertical(node) ? fixed(20, 120, { draw }) : { minWidth: 160, height: px(20), draw };
  },
  Rating: (node) => {
    const { icon = "Star", emptyIcon = icon, value = 0 } = node.props;
    const stars = times(numberOf(node, "max", 5, 1, 20), (index) => {
      const isLit = index < Math.round(Number(value));
      return fixed(22, 22, {
        draw: (box) => [drawIcon(String(isLit ? icon : emptyIcon), box, isLit ? "ink" : "line", [], isLit)],
      });
    });
    return row(stars, { hug: 0 });
  },
} satisfies Builders;

function button(node: Node): View {
  const { primary, startIcon, endIcon, fullWidth } = node.props;
  const group = node.parent?.name === "ButtonGroup" ? node.parent : undefined;
  const variant = node.props.variant ?? (primary ? "contained" : group?.props.variant);
  const tone = variant === "contained" ? "paper" : "ink";
  const paint: Paint | undefined =
    variant === "contained" ? { fill: "ink" } : variant === "outlined" && !group ? { stroke: "muted" } : undefined;
  const isIconOnly = (startIcon ?? endIcon) !== undefined && node.props.label === undefined && !node.filler;
  const caption =
    !isIconOnly && label(node, { size: bySize(node, 13, 14, 16), bold: true, tone, align: "center" }, "Button");
  return row([glyph(node, startIcon, 18, tone), caption, glyph(node, endIcon, 18, tone)], {
    pad: [bySize(node, 10, 14, 20), bySize(node, 5, 8, 11)],
    gap: 6,
    justify: 0.5,
    paint,
    radius: 6,
    ...(fullWidth ? { width: FILL } : !group && { hug: 0 }),
  });
}

function buttonGroup(node: Node): View {
  const isRow = !isVertical(node);
  const paint: Paint | undefined = node.props.variant === "text" ? undefined : { stroke: "muted" };
  return column(between(node.inside(isRow), rule(isRow)), {
    row: isRow,
    hug: 0,
    paint,
    radius: 6,
    minWidth: 30,
    minHeight: 30,
  });
}

function field(node: Node, value: string | undefined): View {
  const { variant, type, multiline, rows, required, error, select, startIcon, endIcon, fullWidth } = node.props;
  const lines = multiline || rows ? numberOf(node, "rows", 3, 1, 40) : 1;
  const style = { wrap: lines > 1 };
  const shown = value !== undefined && type === "password" ? "•".repeat(value.length) : value;
  const empty = node.filler
    ? label({ ...node, props: { ...(node.props.filler && { filler: node.props.filler }) } }, style)
    : words(textOf(node, "placeholder") ?? "", { ...style, tone: "muted" });
  const content = column([shown === undefined ? empty : words(shown, style)], { width: FILL, minHeight: lines * 20 });
  const trailing = endIcon ?? (select || node.name === "Select" ? "ExpandMore" : error ? "Error" : undefined);
  const input = row([glyph(node, startIcon, 18, "muted"), content, glyph(node, trailing, 18, "muted")], {
    pad: [10, bySize(node, 5, 9, 9)],
    gap: SPACING,
    radius: 6,
  });
  const stroke = error ? "ink" : "line";
  const framed =
    variant === "standard"
      ? underlined(input, stroke)
      : {
          ...input,
          paint: {
            fill: variant === "filled" ? "wash" : "paper",
            stroke,
            "stroke-width": error ? 2 : undefined,
          } satisfies Paint,
        };
  const title = textOf(node, "label");
  const heading = title && words(required ? `${title} *` : title, { size: 12, bold: true, tone: "muted" });
  return column([heading, framed, note(node, "helperText")], {
    gap: 4,
    minWidth: 200,
    width: fullWidth ? FILL : undefined,
  });
}

function control({ props: { variant, checked } }: Node, box: Rect): Shape[] {
  const radius = Math.min(box.w, box.h) / 2;
  const [left, middle] = [box.x + radius, box.y + box.h / 2];
  const outline: Paint = { stroke: checked ? "ink" : "muted", "stroke-width": 1.5 };
  if (variant === "switch") {
    return [
      rectangle(box, { fill: checked ? "ink" : "line" }, radius),
      circle(checked ? box.x + box.w - radius : left, middle, radius - 3, { fill: "paper" }),
    ];
  }
  if (variant === "radio")
    return [
      circle(left, middle, radius - 1, outline),
      ...(checked ? [circle(left, middle, radius / 2, { fill: "ink" })] : []),
    ];
  return checked
    ? [rectangle(inset(box, 1), { fill: "ink" }, 4), drawIcon("Check", inset(box, 2), "paper")]
    : [rectangle(inset(box, 1), outline, 4)];
}

function slider(box: Rect, share: number, upright: boolean): Shape[] {
  const track = inset(box, 8);
  const done = upright
    ? { ...track, y: track.y + track.h * (1 - share), h: track.h * share }
    : { ...track, w: track.w * share };
  const [x, y] = upright ? [done.x + done.w / 2, done.y] : [done.x + done.w, done.y + done.h / 2];
  return [
    rectangle(track, { fill: "shade" }, 2),
    rectangle(done, { fill: "ink" }, 2),
    circle(x, y, 8, { fill: "ink" }),
  ];
}
