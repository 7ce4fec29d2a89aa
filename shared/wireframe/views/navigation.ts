import { times } from "../shapes";
import { between, column, FILL, fixed, grown, px, row, type View, words } from "../view";
import {
  type Builders,
  glyph,
  isVertical,
  label,
  type Node,
  numberOf,
  rule,
  SPACING,
  textOf,
  underlined,
} from "./parts";

export const NAVIGATION = {
  Menubar: (node) => underlined(row(node.inside(true), { gap: 4, pad: [0, 4], minHeight: 36 })),
  MenuItem: (node) => ({
    ...label(node, {}, "Menu"),
    pad: [12, 6],
    radius: 4,
    paint: node.props.selected ? { fill: "shade" } : undefined,
  }),
  Tabs: (node) => {
    if (isVertical(node)) return column(node.inside(), { hug: 0, stretch: true });
    const tabs = node.inside(true);
    return underlined(row(node.props.variant === "fullWidth" ? tabs.map(grown) : tabs, { minHeight: 40 }), "line");
  },
  Tab: (node) => {
    const isFirst = positionOf(node) === 0;
    const tab: View = {
      ...label(node, { bold: isFirst, tone: isFirst ? "ink" : "muted", align: "center" }, "Tab"),
      pad: [16, 10],
    };
    return isFirst ? underlined(tab, "ink", 2) : tab;
  },
  Breadcrumbs: (node) =>
    row(between(node.inside(true), words(textOf(node, "separator")?.slice(0, 20) ?? "/", { tone: "muted" })), {
      gap: SPACING,
    }),
  Stepper: (node) => {
    if (!isVertical(node)) return row(between(node.inside(true), grown(rule(false))), { gap: SPACING });
    return column(between(node.inside(), row([rule(true)], { pad: [12, 0] })), { gap: 4 });
  },
  Step: (node) => {
    const { active, completed } = node.props;
    const mark = completed ? glyph(node, "Check", 16, "paper") : digit(positionOf(node) + 1, active === true);
    return row([disc([mark], 24, Boolean(active || completed)), label(node, { bold: active === true }, "Step")], {
      gap: SPACING,
    });
  },
  Pagination: pagination,
  BottomNavigation: (node) =>
    row(node.inside(true).map(grown), { paint: { fill: "wash", stroke: "shade" }, radius: 6, minHeight: 56 }),
  BottomNavigationAction: (node) => {
    const isChosen = node.props.label !== undefined && node.props.label === node.parent?.props.value;
    const tone = isChosen ? "ink" : "muted";
    const icon = row([glyph(node, node.props.icon ?? "", 22, tone)], { justify: 0.5 });
    return column([icon, label(node, { size: 12, align: "center", bold: isChosen, tone }, "")], { pad: [4, 6] });
  },
} satisfies Builders;

function pagination(node: Node): View {
  const count = Math.floor(numberOf(node, "count", 1, 1, 9999));
  const page = Math.floor(numberOf(node, "page", 1, 1, count));
  const wanted = count <= 7 ? times(count, (index) => index + 1) : [1, page - 1, page, page + 1, count];
  const pages = [...new Set(wanted)].filter((number) => number >= 1 && number <= count);
  const buttons = pages.flatMap((number, index) => [
    number - (pages[index - 1] ?? 0) > 1 && words("…", { tone: "muted" }),
    { ...disc([digit(number, number === page)], 30, number === page), width: px(number > 999 ? 40 : 30) },
  ]);
  return row([glyph(node, "ChevronLeft"), ...buttons, glyph(node, "ChevronRight")], { gap: 6, hug: 0 });
}

function disc(parts: (View | undefined)[], side: number, filled: boolean): View {
  return row(
    parts,
    fixed(side, side, { justify: 0.5, radius: side, paint: filled ? { fill: "ink" } : { stroke: "line" } }),
  );
}

function digit(number: number, inverted: boolean): View {
  return { ...words(String(number), { size: 12, align: "center", tone: inverted ? "paper" : "ink" }), width: FILL };
}

function positionOf({ parent, line }: Node): number {
  return parent?.children.findIndex((sibling) => sibling.line === line) ?? 0;
}
