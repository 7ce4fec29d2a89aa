import { path, type Rect, rectangle, type Shape, type Tone } from "./shapes";

export const FONT_FAMILY = "Helvetica, Arial, 'Liberation Sans', sans-serif";

export interface Lettering {
  text: string;
  size: number;
  bold?: boolean;
  tone?: Tone;
  align?: string;
  underline?: boolean;
  /** Without it, text that is too long is cut. */
  wrap?: boolean;
  /** Filler is measured as words, and drawn as this in their place. */
  mask?: "blocks" | "squiggle";
  maxLines?: number;
}

/** Upper bounds of the font's widths, in ems. Whatever is not listed, such as CJK, counts as wide. */
const WIDTHS: [RegExp, number][] = [
  [/[ijl'|]/, 0.24],
  [/[ ftI.,:;!/\\[\]]/, 0.29],
  [/[r()\-"`{}*]/, 0.38],
  [/[mwM%]/, 0.88],
  [/[W@]/, 1.02],
  [/[A-Z&]/, 0.76],
  [/[ -~]/, 0.57],
  [/\p{Extended_Pictographic}|\p{Regional_Indicator}|\u20E3/u, 1.4],
  [/[ÆŒæœЖШЩЮЫМФжшщюыф]/, 1.08],
  [/(?=\p{Ll})[\u00A0-\u052F]/u, 0.66],
  [/[\u00A0-\u06FF]/, 0.84],
];
const graphemes = new Intl.Segmenter();
const MAX_LINES = 200;

export function drawLettering(lettering: Lettering, box: Rect): Shape[] {
  const { size, bold, tone = "ink", align, underline, mask } = lettering;
  const lines = breakLines(lettering, box.w);
  const share = align === "center" ? 0.5 : align === "right" ? 1 : 0;
  const top = box.y + Math.max(0, box.h - lines.length * lineHeight(size)) / 2;
  return lines.map((line, index) => {
    const middle = top + (index + 0.5) * lineHeight(size);
    if (mask) {
      const w = textWidth({ ...lettering, text: line });
      const x = box.x + (box.w - w) * share;
      if (mask === "blocks")
        return rectangle({ x, y: middle - size * 0.3, w, h: size * 0.6 }, { fill: "line", opacity: 0.5 }, 4);
      const waves = "t 6 0".repeat(Math.max(0, Math.floor(w / 6) - 1));
      return path(["M", x, middle, "q", 3, -size / 3, 6, 0, waves], { stroke: "line", "stroke-width": 1.5 });
    }
    const attributes = {
      x: box.x + box.w * share,
      y: middle + size * 0.35,
      "font-size": size,
      "font-weight": bold ? "bold" : undefined,
      "text-anchor": [undefined, "middle", "end"][share * 2],
      "text-decoration": underline ? "underline" : undefined,
      fill: tone,
    };
    return { tag: "text", attributes, content: line };
  });
}

export function lineHeight(size: number): number {
  return Math.round(size * 1.4);
}

export function textWidth(lettering: Lettering): number {
  return lettersOf(lettering.text).reduce((sum, letter) => sum + letterWidth(letter, lettering), 0);
}

export function breakLines(lettering: Lettering, width: number): string[] {
  const { text, wrap, maxLines = MAX_LINES } = lettering;
  const letters = lettersOf(text.replace(wrap ? /[^\S\n]+/g : /\s+/g, " "));
  const lines: string[] = [];
  for (let start = 0; start < letters.length; ) {
    let end = fittingEnd(letters, start, width, lettering);
    if (end === start && letters[end] !== "\n") break;
    const isLast = !wrap || lines.length + 1 >= maxLines;
    if (isLast && end < letters.length) {
      const room = width - letterWidth("…", lettering);
      if (room >= 0)
        lines.push(
          `${letters
            .slice(start, fittingEnd(letters, start, room, lettering))
            .join("")
            .trimEnd()}…`,
        );
      break;
    }
    if (end < letters.length && letters[end] !== "\n") {
      const space = letters.slice(start, end + 1).lastIndexOf(" ");
      if (space > 0) end = start + space;
    }
    lines.push(letters.slice(start, end).join(""));
    start = letters[end] === " " || letters[end] === "\n" ? end + 1 : end;
  }
  return lines;
}

function fittingEnd(letters: string[], start: number, width: number, lettering: Lettering): number {
  let used = 0;
  for (let end = start; end < letters.length; end++) {
    const letter = letters[end] ?? "";
    used += letterWidth(letter, lettering);
    if (letter === "\n" || used > width + 0.01) return end;
  }
  return letters.length;
}

/** Segmenting slows with the square of a text's length, so a long text goes in pieces. */
function lettersOf(text: string): string[] {
  if (/^[ -~]*$/.test(text)) return [...text];
  const pieces = text.match(/.{1,500}/gsu) ?? [];
  return pieces.flatMap((piece) => Array.from(graphemes.segment(piece), ({ segment }) => segment));
}

function letterWidth(letter: string, { size, bold }: Lettering): number {
  return (WIDTHS.find(([pattern]) => pattern.test(letter))?.[1] ?? 1.05) * size * (bold ? 1.1 : 1);
}
