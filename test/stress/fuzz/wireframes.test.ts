import fc from "fast-check";
import { expect, test } from "vitest";
import { COMPONENTS } from "../../../shared/wireframe/components";
import { parseWireframe } from "../../../shared/wireframe/parse";
import { renderWireframe } from "../../../shared/wireframe/render";
import { expectPlainSvg, GALLERY, textsOf } from "../../shared/wireframe/support";
import { joined, mutated, runs, words } from "./support";

const amount = fc.constantFrom("0", "-1", "0.0001", "3", "40", "1e999");
const id = fc.constantFrom("#a", "#b", "#c", "#d");
const junk = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("*", "0", "0px", "900%", "~0", "~999999999w", "___", "\t", '"'),
);
const valueFor = ({ type, values }) =>
  values
    ? fc.constantFrom(...values)
    : ({ flag: fc.boolean(), text: junk.map((text) => `"${text}"`), reference: id }[type] ?? amount);
const lineOf = (name) => {
  const settings = Object.entries(COMPONENTS[name].props).map(([key, property]) =>
    valueFor(property).map((value) => `${key}=${value}`),
  );
  return fc.array(fc.oneof(junk, ...settings), { maxLength: 5 }).map((words) => `${name} ${words.join(" ")}`);
};
const child = fc
  .tuple(fc.integer({ min: 1, max: 4 }), fc.oneof(...Object.keys(COMPONENTS).map(lineOf)))
  .map(([depth, line]) => " ".repeat(depth) + line);
const frame = fc
  .tuple(lineOf("Wireframe"), id, fc.array(child))
  .map(([head, name, lines]) => [`${head} ${name}`, ...lines].join("\n"));
const generated = fc.array(frame, { maxLength: 5 }).map((frames) => frames.join("\n"));

const slips = mutated(
  fc.constantFrom(...GALLERY.split(/^(?=Wireframe)/m)),
  words('" = // # ~ * % px 0 -1 1e999 Wireframe Icons to=#a background=#a constructor __proto__=1 icon=constructor'),
);
const sources = fc.oneof(generated, slips);

const draw = (source) => renderWireframe(parseWireframe(source).frames, "dark");

test("any source is drawn as plain SVG, and each problem points into the source", () => {
  const property = fc.property(sources, (source) => {
    const lines = source.split(/\r\n?|\n/);
    for (const { line, column, message } of parseWireframe(source).problems) {
      expect(column).toBeGreaterThan(0);
      expect(column).toBeLessThanOrEqual(lines[line - 1].length + 1);
      expect(message).not.toMatch(/undefined|\[object|\n/);
    }
    expectPlainSvg(draw(source).svg);
  });
  fc.assert(property, runs(25, 64));
});

test("a byte order mark, CRLF and lines of comment change nothing", () => {
  const property = fc.property(
    sources.filter((source) => !/^\ufeff|\r/.test(source)),
    (source) => {
      expect(draw(`\ufeff${source.replaceAll("\n", "\r\n// Button\r\n\r\n")}`)).toEqual(draw(source));
    },
  );
  fc.assert(property, runs(5));
});

const markup = joined(words(String.raw`<script> </text> <a " ' & &amp; &#60; ]]> <!-- \ // = onload=x é 語`), 4, {
  minLength: 1,
});
const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };

test("a text is drawn letter for letter", () => {
  const property = fc.property(words("Typography Button Chip Link Alert"), markup, (name, text) => {
    const { svg } = draw(`Wireframe w=2000\n ${name} ${quoted(text)}`);
    expect(textsOf(svg).map((drawn) => drawn.replace(/&\w+;/g, (entity) => ENTITIES[entity]))).toContain(text);
  });
  fc.assert(property, runs(50));
});

test("no property of any component lets a text become markup", () => {
  const slots = Object.entries(COMPONENTS).flatMap(([name, { props }]) =>
    Object.keys(props)
      .filter((key) => /^(text|icon|path|reference)$/.test(props[key].type))
      .map((key) => `${name} ${key}=`),
  );
  const property = fc.property(fc.constantFrom(...slots), markup, (slot, text) => {
    const { svg } = draw(`Icons\n own ${quoted(text)}\nWireframe\n Icon own\n ${slot}${quoted(text)}`);
    expectPlainSvg(svg);
    expect(svg.replace(/"[^"]*"|>[^<]*/g, "")).not.toContain("onload");
  });
  fc.assert(property, runs(50));
});
