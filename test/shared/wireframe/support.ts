import { readFileSync } from "node:fs";
import { XMLValidator } from "fast-xml-parser";
import { expect } from "vitest";

export const GALLERY = readFileSync(new URL("gallery.wireframe", import.meta.url), "utf8");

export const textsOf = (svg) => [...svg.matchAll(/<text[^>]*>([^<]*)/g)].map((match) => match[1]);

export function expectPlainSvg(svg) {
  expect(XMLValidator.validate(svg)).toBe(true);
  expect(svg).not.toMatch(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/u);
  const markup = svg.replace(/>[^<]+/g, ">");
  expect(markup).not.toMatch(
    /<(?!\/?(?:svg|g|rect|circle|path|text)\b)|style=|href=|NaN|Infinity|undefined|(?:width|height)="-/,
  );
}
