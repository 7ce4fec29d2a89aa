export interface Rect {
  x: number;
  y: number;
  w: number;
  h: number;
}

const LIGHT = {
  canvas: "#f6f7f9",
  paper: "#ffffff",
  wash: "#f0f2f5",
  shade: "#d9dde3",
  line: "#aab1bb",
  muted: "#656d79",
  ink: "#252a32",
  accent: "#2f63d8",
  scrim: "#aab1bb",
};
const DARK = {
  canvas: "#14161a",
  paper: "#1e2127",
  wash: "#292d35",
  shade: "#3c424d",
  line: "#5e6674",
  muted: "#9da5b2",
  ink: "#e3e6eb",
  accent: "#82a9ff",
  scrim: "#000000",
};
const PALETTES = { light: LIGHT, dark: DARK };

export type Theme = keyof typeof PALETTES;
export type Tone = keyof typeof LIGHT | "none";

export interface Paint {
  fill?: Tone;
  stroke?: Tone;
  [attribute: string]: string | number | undefined;
}

export interface Shape {
  tag: string;
  attributes: Paint;
  content?: Shape[] | string;
}

export function toXml({ tag, attributes, content = "" }: Shape, theme: Theme): string {
  const written = Object.entries(attributes).map(([name, value]) => {
    if (value === undefined) return "";
    if (typeof value === "number") return ` ${name}="${rounded(value)}"`;
    const isTone = (name === "fill" || name === "stroke") && value !== "none";
    return ` ${name}="${isTone ? PALETTES[theme][value as keyof typeof LIGHT] : escaped(value)}"`;
  });
  const inner = typeof content === "string" ? escaped(content) : content.map((shape) => toXml(shape, theme)).join("");
  return `<${tag}${written.join("")}${inner ? `>${inner}</${tag}>` : "/>"}`;
}

/** XML has no way at all to write most control characters, or half of a surrogate pair. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}

function rounded(value: number): number {
  return Math.round(value * 100) / 100;
}

export function rectangle({ x, y, w, h }: Rect, paint: Paint, radius = 0): Shape {
  const rx = Math.min(radius, w / 2, h / 2);
  return {
    tag: "rect",
    attributes: { x, y, width: Math.max(0, w), height: Math.max(0, h), rx: rx > 0 ? rx : undefined, ...paint },
  };
}

export function circle(cx: number, cy: number, r: number, paint: Paint): Shape {
  return { tag: "circle", attributes: { cx, cy, r: Math.max(0, r), ...paint } };
}

/** Takes commands and numbers, as in `path(["M", 0, 0, "h", 10], …)`. */
export function path(steps: (string | number)[], paint: Paint): Shape {
  return {
    tag: "path",
    attributes: { d: steps.map((step) => (typeof step === "number" ? rounded(step) : step)).join(" "), ...paint },
  };
}

export function group(attributes: Paint, content: Shape[]): Shape {
  return { tag: "g", attributes, content };
}

/** A nested viewport clips without needing an id. */
export function clipped({ x, y, w, h }: Rect, content: Shape[]): Shape {
  return {
    tag: "svg",
    attributes: { x, y, width: w, height: h, viewBox: [x, y, w, h].map(rounded).join(" ") },
    content,
  };
}

export function inset({ x, y, w, h }: Rect, across: number, down = across): Rect {
  const [dx, dy] = [Math.min(across, w / 2), Math.min(down, h / 2)];
  return { x: x + dx, y: y + dy, w: w - 2 * dx, h: h - 2 * dy };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
