import { isFlexible } from "../layout";
import { times } from "../shapes";
import { between, column, FILL, grown, px, row, type View } from "../view";
import {
  type Builders,
  DASHES,
  glyph,
  isVertical,
  label,
  type Node,
  note,
  numberOf,
  OUTLINED,
  rule,
  SPACING,
  underlined,
} from "./parts";

export const CONTAINERS = {
  Wireframe: screen,
  Stack: stack,
  Box: stack,
  Container: (node) =>
    column(node.inside(), { gap: SPACING, hug: 0.5, width: px(numberOf(node, "max", 720, 40, 4000)) }),
  Grid: grid,
  Spacer: ({ inRow, sizes }) => (sizes.length > 0 ? {} : inRow ? { width: FILL } : { height: FILL }),
  Anchor: () => ({ width: FILL, height: FILL }),
  Divider: (node) => rule(isVertical(node) || node.inRow, DASHES[String(node.props.variant)]),

  Card: (node) => {
    const hasSections = node.children.some(({ name }) => /^Card./.test(name));
    const spacing: View = hasSections ? {} : { pad: [16, 16], gap: SPACING };
    return column(node.inside(), {
      ...spacing,
      paint: OUTLINED,
      radius: 8,
      stretch: true,
      minWidth: 160,
      minHeight: node.children.length > 0 ? 0 : 96,
    });
  },
  CardHeader: (node) => header(node, node.props.closeIcon),
  CardContent: (node) => column(node.inside(), { pad: [16, 12], gap: SPACING }),
  CardActions: (node) => row(node.inside(true), { pad: [16, 12], gap: SPACING }),
  AppBar: (node) => {
    const hasToolbar = node.children.some(({ name }) => name === "Toolbar");
    return {
      ...(hasToolbar ? column(node.inside()) : toolbar(node)),
      paint: { fill: "wash", stroke: "shade" },
      radius: 6,
    };
  },
  Toolbar: toolbar,
  AccordionHeader: (node) => {
    const { icon, expanded, expandedIcon = "ExpandLess", collapsedIcon = "ExpandMore" } = node.props;
    const parts = [
      grown(label(node, { bold: true }, "Section")),
      glyph(node, icon ?? (expanded ? expandedIcon : collapsedIcon)),
    ];
    return row(parts, { pad: [14, 11], gap: SPACING, paint: { fill: "wash", stroke: "line" }, radius: 4 });
  },
  AccordionBody: (node) =>
    column(node.inside(), { pad: [14, 12], gap: SPACING, paint: { stroke: "shade" }, radius: 4 }),
  Drawer: drawer,

  Dialog: (node) => {
    const { size = "content", position = "center" } = node.props;
    const hasSections = node.children.some(({ name }) => /^Dialog./.test(name));
    const width = { xs: 320, sm: 440, md: 600, lg: 800, lx: 960, xl: 960 }[String(size)];
    const extent: View =
      size === "fullScreen" ? { width: FILL, height: FILL } : { width: width ? px(width) : undefined };
    const spacing: View = hasSections ? { pad: [4, 4] } : { pad: [20, 20], gap: 12 };
    const panel = column(node.inside(), {
      ...extent,
      ...spacing,
      minWidth: 300,
      minHeight: 80,
      paint: OUTLINED,
      radius: 10,
    });
    return node.float(panel, String(position), true);
  },
  DialogHeader: (node) => header(node, node.props.closeIcon ?? "Close"),
  DialogContent: (node) => column(node.inside(), { pad: [16, 12], gap: 12 }),
  DialogActions: (node) => row(node.inside(true), { pad: [16, 12], gap: SPACING, justify: 1 }),

  List: (node) => {
    const subheader = note(node, "subheader");
    return column([subheader && { ...subheader, pad: [12, 6] }, ...node.inside()], { minWidth: 160, stretch: true });
  },
  ListItem: (node) => {
    const parts = [
      grown(label(node, { wrap: true })),
      node.props.to !== undefined && glyph(node, "ChevronRight", 18, "muted"),
    ];
    return underlined(row(parts, { pad: [12, node.parent?.props.dense ? 5 : 10], gap: SPACING }));
  },
  Table: (node) => column(node.inside(), { paint: { stroke: "line" }, minHeight: 40, minWidth: 320 }),
  TableHead: tableBand,
  TableBody: (node) => column(node.inside()),
  TableFooter: tableBand,
  TableRow: (node) => {
    const cells = node
      .inside(true)
      .map((cell) => column([cell], { width: cell.width?.unit === "weight" ? cell.width : FILL }));
    const isSmall = [node.parent, node.parent?.parent].some((table) => table?.props.size === "small");
    return underlined(
      row(cells, {
        pad: [12, isSmall ? 5 : 10],
        gap: 16,
        paint: node.props.selected ? { fill: "shade", "fill-opacity": 0.6 } : undefined,
      }),
    );
  },
  TableCell: (node) =>
    label(node, { wrap: true, align: String(node.props.align), bold: node.parent?.parent?.name === "TableHead" }),
} satisfies Builders;

function screen(node: Node): View {
  const views = node.inside();
  if (node.children.at(-1)?.name === "BottomNavigation" && !views.some(({ height }) => isFlexible(height))) {
    views.splice(-1, 0, { height: FILL });
  }
  return column(besideDrawer(views), { pad: [16, 16], gap: 12 });
}

/** A side drawer that is written straight under the frame stands beside what follows it. */
function besideDrawer(views: View[]): View[] {
  const index = views.findIndex(({ side }) => side);
  const drawer = views[index];
  if (!drawer) return views;
  const isLast = index === views.length - 1;
  const [above, beside] = isLast ? [[], views.slice(0, index)] : [views.slice(0, index), views.slice(index + 1)];
  const pair = [drawer, column(beside, { gap: 12, width: FILL, height: FILL })];
  return [...above, row(drawer.side === "right" ? pair.reverse() : pair, { gap: 16, height: FILL })];
}

function stack(node: Node): View {
  const { direction = "column", divider, outline = "none", elevation } = node.props;
  const isRow = String(direction).startsWith("row");
  const isReversed = String(direction).endsWith("reverse");
  const inside = isReversed ? node.inside(isRow).reverse() : node.inside(isRow);
  const isFramed = outline !== "none" || Number(elevation) > 0;
  const isEmpty = node.children.length === 0;
  return column(divider ? between(inside, rule(isRow)) : inside, {
    row: isRow,
    gap: numberOf(node, "gap", 1, 0, 50) * SPACING,
    justify: isReversed ? 1 : 0,
    stretch: !isRow && (node.name === "Box" || isFramed || node.sizes.length > 0 || inside.length > 2),
    radius: 6,
    // A stack that was given no size passes on its children's wish to fill.
    ...(inside.some(({ width }) => isFlexible(width)) && { width: FILL }),
    ...(inside.some(({ height }) => isFlexible(height)) && { height: FILL }),
    ...(isEmpty && { paint: { fill: "wash" }, minWidth: 40, minHeight: 24 }),
    ...(isFramed && { pad: [12, 12], paint: { stroke: "line", "stroke-dasharray": DASHES[String(outline)] } }),
  });
}

function grid(node: Node): View {
  const cells = node
    .inside()
    .map((cell) => column([cell.stretch ? { height: FILL, ...cell } : cell], { width: FILL, stretch: true }));
  const columns = Math.floor(numberOf(node, "cols", Math.min(12, cells.length), 1, 48));
  const gap = numberOf(node, "gap", 1, 0, 50) * SPACING;
  const rows = times(Math.ceil(cells.length / columns), (line) =>
    row(
      times(columns, (index) => cells[line * columns + index] ?? { width: FILL }),
      { gap },
    ),
  );
  return column(rows, { gap, width: FILL, stretch: true });
}

function drawer(node: Node): View | undefined {
  const { variant, pin = "left" } = node.props;
  const isSide = pin === "left" || pin === "right";
  const extent: View = isSide
    ? { width: px(variant === "rail" ? 72 : 220), height: FILL }
    : { width: FILL, minHeight: 56 };
  const items = variant === "rail" ? node.inside().map((item): View => ({ ...item, hug: 0.5 })) : node.inside();
  const panel = column(items, {
    ...extent,
    pad: [variant === "rail" ? 2 : 8, 8],
    gap: SPACING,
    paint: { fill: "wash", stroke: "shade" },
    radius: 6,
  });
  return variant === "overlay" || variant === "temporary"
    ? node.float(panel, String(pin), true)
    : { ...panel, side: isSide ? pin : undefined };
}

function header(node: Node, closeIcon: Node["props"][string] | undefined): View {
  const titles = column([label(node, { size: 17, bold: true, wrap: true }, "Title"), note(node, "subheader")], {
    width: FILL,
  });
  return row([glyph(node, node.props.icon, 24), titles, glyph(node, closeIcon, 20, "muted")], {
    pad: [16, 12],
    gap: 12,
  });
}

function toolbar(node: Node): View {
  const isDense = [node, node.parent].some((bar) => bar?.props.variant === "dense");
  return row(node.inside(true), { pad: [16, 4], gap: 12, minHeight: isDense ? 40 : 56 });
}

function tableBand(node: Node): View {
  return column(node.inside(), { paint: { fill: "shade", "fill-opacity": 0.4 } });
}
