import { LIMITS } from "../limits";
import { COMPONENTS, FLOW_DIRECTION, isComponent } from "./components";
import {
  type CustomIcon,
  type Element,
  type Frame,
  type Problem,
  type Report,
  type Value,
  WIREFRAME_LIMITS,
} from "./model";
import { bare, type Component, number, text } from "./properties";
import { checkReferences } from "./references";
import { readSettings } from "./settings";
import { didYouMean, shown } from "./suggest";
import { type Token, tokenize } from "./tokens";

export type { Frame, Problem } from "./model";

/** A line that later lines may be indented under. A line with a wrong name has no element. */
interface OpenLine {
  indent: number;
  name: string;
  element?: Element;
}

interface Block {
  frames: Frame[];
  icons: CustomIcon[];
  flow?: Value;
}

const DIRECTIVES = new Map<string, Component>([
  ["Flow", { props: { direction: FLOW_DIRECTION } }],
  ["Font", { props: { family: bare(text()), width: number(), leading: number() } }],
  ["Icons", { props: {} }],
]);
const ICON_ENTRY: Component = { props: { path: bare(text()), viewBox: number(), src: { type: "path" } } };

/** Names known from interface libraries, and what this language has for them. */
const LOOKALIKES = new Map(
  Object.entries({
    Checkbox: "Control checkbox",
    Radio: "Control radio",
    Switch: "Control switch",
    Text: "Typography",
    Heading: "Typography h4",
    Input: "TextField",
    Image: "Img",
    Row: "Stack row",
    Column: "Stack column",
    Paper: "Card",
    Menu: "Menubar",
    Modal: "Dialog",
    DialogTitle: "DialogHeader",
    IconButton: "Icon",
    ListItemText: "ListItem",
  }),
);

/** Reads one `wireframe` block. Lines and columns count from 1. */
export function parseWireframe(source: string): { frames: Frame[]; problems: Problem[] } {
  if (source.length > LIMITS.drawingCharacters)
    return refusal(1, `more than ${LIMITS.drawingCharacters} characters; split the block`);
  const block: Block = { frames: [], icons: [] };
  const problems: Problem[] = [];
  const open: OpenLine[] = [];
  let components = 0;

  for (const [index, written] of source
    .replace(/^\uFEFF/, "")
    .split(/\r\n?|\n/)
    .entries()) {
    const line = index + 1;
    const report: Report = (column, message) => void problems.push({ line, column, message });
    const [head, ...rest] = tokenize(written, report);
    if (!head) continue;
    const indent = written.slice(0, head.column - 1).replaceAll("\t", "  ").length;
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();

    const element = readLine(block, open.at(-1), [head, rest], line, report);
    open.push({ indent, name: head.value, element });
    const excess = pastLimit({ depth: open.length, elements: ++components, frames: block.frames.length });
    if (excess) return refusal(line, excess, problems);
  }

  const { frames, flow } = block;
  if (flow) for (const frame of frames) frame.props.direction = flow;
  if (frames.length + problems.length === 0) return refusal(1, 'there is no frame; start with a line "Wireframe"');
  problems.push(...checkReferences(frames));
  return { frames, problems: problems.sort((a, b) => a.line - b.line || a.column - b.column) };
}

function readLine(
  block: Block,
  parent: OpenLine | undefined,
  [head, rest]: [Token, Token[]],
  line: number,
  report: Report,
): Element | undefined {
  const name = head.value;
  const refuse = (message: string): undefined => void report(head.column, message);
  if (head.key !== undefined)
    return refuse(`a line starts with a component; move ${shown(head.key)}= up to its component's line`);
  if (parent?.name === "Icons") {
    const { path = "", viewBox = 24 } = readSettings("An icon", ICON_ENTRY, rest, report).props;
    block.icons.push({ name, path: String(path), grid: Number(viewBox) });
    return undefined;
  }
  if (head.quoted) return refuse(`text cannot stand alone on a line; write Typography "${shown(name)}"`);
  const directive = DIRECTIVES.get(name);
  if (parent && (directive || name === "Wireframe")) return refuse(`${name} cannot be nested; remove its indentation`);
  if (directive) {
    block.flow = readSettings(name, directive, rest, report).props.direction ?? block.flow;
    return undefined;
  }
  if (!isComponent(name)) return refuse(`unknown component "${shown(name)}"; ${componentHint(name)}`);

  const element: Element = { name, line, children: [], ...readSettings(name, COMPONENTS[name], rest, report) };
  resolveReferences(element);
  if (name === "Wireframe") block.frames.push({ ...element, icons: block.icons });
  else if (!parent || DIRECTIVES.has(parent.name))
    refuse(`${name} is outside any frame; indent it under a line "Wireframe"`);
  else if (!parent.element) block.frames.at(-1)?.children.push(element);
  else if (COMPONENTS[parent.element.name].container) parent.element.children.push(element);
  return element;
}

/** Leaves each reference as a plain id. A link to an address leads nowhere in a picture, so it goes. */
function resolveReferences({ name, props }: Element): void {
  if (/^[^#]*[:/]/.test(String(props.to))) delete props.to;
  for (const key of name === "Wireframe" ? ["to", "background", "anchor"] : ["to"]) {
    if (key in props) props[key] = String(props[key]).replace(/^#/, "");
  }
}

function componentHint(name: string): string {
  const lookalike = LOOKALIKES.get(name);
  if (lookalike) return `did you mean ${lookalike}?`;
  return didYouMean(
    name,
    Object.keys(COMPONENTS),
    `use a component such as Stack, Button or Placeholder "${shown(name)}"`,
  );
}

function pastLimit({ depth, elements, frames }: Record<"depth" | "elements" | "frames", number>): string | undefined {
  if (depth > WIREFRAME_LIMITS.depth) return `nested more than ${WIREFRAME_LIMITS.depth} deep; flatten the layout`;
  if (elements > WIREFRAME_LIMITS.elements) return `more than ${WIREFRAME_LIMITS.elements} components; split the block`;
  return frames > WIREFRAME_LIMITS.frames ? `more than ${WIREFRAME_LIMITS.frames} frames; split the block` : undefined;
}

function refusal(line: number, message: string, earlier: Problem[] = []): { frames: Frame[]; problems: Problem[] } {
  return { frames: [], problems: [...earlier, { line, column: 1, message }] };
}
