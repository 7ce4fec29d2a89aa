import type { List, Nodes, RootContent } from "mdast";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { dim, type Line, type Span } from "./line";
import { table } from "./table";
import { hang, prefixed, wrap } from "./wrap";

const parser = unified().use(remarkParse).use(remarkGfm);

/** A paragraph, a heading, a drawing, a table or one item of a list. */
export interface MarkdownBlock {
  source: string;
  /** Half-open UTF-8 byte offsets. */
  start: number;
  end: number;
  /** The next block is an item of the same list. */
  isTight: boolean;
  lines(width: number): Line[];
}

export function markdownBlocks(markdown: string): MarkdownBlock[] {
  let [characters, bytes] = [0, 0];
  const bytesUpTo = (offset: number): number => {
    bytes += Buffer.byteLength(markdown.slice(characters, offset));
    characters = offset;
    return bytes;
  };
  const block = ({ position }: Nodes, isTight: boolean, lines: MarkdownBlock["lines"]): MarkdownBlock => {
    const [from, to] = [position?.start.offset ?? characters, position?.end.offset ?? characters];
    return { source: markdown.slice(from, to), start: bytesUpTo(from), end: bytesUpTo(to), isTight, lines };
  };
  return parser.parse(markdown).children.flatMap((node) => {
    if (node.type !== "list") return block(node, false, (width) => blockLines(node, width));
    return node.children.map((item, index) =>
      block(item, index < node.children.length - 1, (width) => itemLines(node, index, width)),
    );
  });
}

export function markdownLines(markdown: string, width: number): Line[] {
  return flowLines(parser.parse(markdown).children, width);
}

function flowLines(nodes: RootContent[], width: number, isTight: boolean = false): Line[] {
  return nodes.flatMap((node, index) => [...(index > 0 && !isTight ? [[]] : []), ...blockLines(node, width)]);
}

function blockLines(node: RootContent, width: number): Line[] {
  switch (node.type) {
    case "heading":
      return hang(dim(`${"#".repeat(node.depth)} `), inline(node, { bold: true }), width);
    case "code": {
      const label = [node.lang, node.meta].filter(Boolean).join(" ");
      return [...hang(dim("┌ "), [dim(label)], width), ...prefixed(wrap(node.value, width - 2), dim("│ ")), [dim("└")]];
    }
    case "blockquote":
      return prefixed(flowLines(node.children, width - 2), dim("> "));
    case "list":
      return node.children.flatMap((_, index) => itemLines(node, index, width));
    case "table": {
      const rows = node.children.map((row, index) => row.children.map((cell) => inline(cell, { bold: index === 0 })));
      return table(rows, width).flat();
    }
    case "thematicBreak":
      return [[dim("* * *")]];
    case "definition":
      return wrap([dim(`[${node.label}]: ${node.url}${titleOf(node)}`)], width);
    case "footnoteDefinition":
      return [...wrap([dim(`[^${node.label}]:`)], width), ...prefixed(flowLines(node.children, width - 2), dim("  "))];
    default:
      return wrap(inline(node, {}), width);
  }
}

function itemLines({ children, ordered, start }: List, index: number, width: number): Line[] {
  const { checked, children: content = [], spread } = children[index] ?? {};
  const box = typeof checked === "boolean" ? `[${checked ? "x" : " "}] ` : "";
  const marker = `${ordered ? `${(start ?? 1) + index}.` : "•"} ${box}`;
  const lines = flowLines(content, width - marker.length, !spread);
  return prefixed(lines.length > 0 ? lines : [[]], { text: marker }, { text: " ".repeat(marker.length) });
}

function inline(node: Nodes, style: Omit<Span, "text">): Line {
  const inner = (added: Omit<Span, "text"> = {}): Line =>
    "children" in node ? node.children.flatMap((child) => inline(child, { ...style, ...added })) : [];
  switch (node.type) {
    case "text":
      return [{ ...style, text: node.value.replaceAll("\n", " ") }];
    case "strong":
      return inner({ bold: true });
    case "emphasis":
      return inner({ italic: true });
    // Its marks stay, since not every terminal can strike text through.
    case "delete":
      return [dim("~~"), ...inner({ strikethrough: true }), dim("~~")];
    case "inlineCode":
      return [{ ...style, tone: "accent", text: `\`${node.value}\`` }];
    case "break":
      return [{ text: "\n" }];
    case "link": {
      const label = inner();
      return label[0]?.text === node.url && !node.title ? label : [...label, dim(` (${node.url}${titleOf(node)})`)];
    }
    case "linkReference":
      return [...inner(), dim(` [${node.label}]`)];
    case "image":
      return [{ tone: "accent", text: `[image: ${node.alt}]` }, dim(` (${node.url}${titleOf(node)})`)];
    case "imageReference":
      return [{ tone: "accent", text: `[image: ${node.alt}]` }, dim(` [${node.label}]`)];
    case "footnoteReference":
      return [dim(`[^${node.label}]`)];
    default:
      return "value" in node ? [{ ...style, text: node.value }] : inner();
  }
}

function titleOf({ title }: { title?: string | null | undefined }): string {
  return title ? ` "${title}"` : "";
}
