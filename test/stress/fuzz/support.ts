import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { onTestFinished, vi } from "vitest";
import { SEED, scaled } from "../scale";

vi.setConfig({ testTimeout: scaled({ short: 60_000, full: 600_000 }) });

/** How a property is run: `short` cases in the tests, and `times` as many in full. */
export function runs(short: number, times = 40) {
  return { seed: SEED, numRuns: scaled({ short, full: short * times }) };
}

export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pa-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const words = (list: string) => fc.constantFrom(...list.trim().split(/\s+/));
export const concat = (...parts) => fc.tuple(...parts.map(asArbitrary)).map((values) => values.join(""));
export const sometimes = (part) => fc.oneof(fc.constant(""), asArbitrary(part));

export function joined(part, maxLength: number, { minLength = 0, separator = "" } = {}) {
  return fc.array(part, { minLength, maxLength }).map((parts) => parts.join(separator));
}

function asArbitrary(part) {
  return typeof part === "string" ? fc.constant(part) : part;
}

/** Characters that parsers tend to get wrong. */
export const oddCharacter = fc.constantFrom(..."\0\t\n\r\f\x1b\x7f\"'\\<>&$é\u00a0\u2028\ufeff\uffff😀", "\ud83d");

/** Any place in a sequence. Unlike `fc.nat`, it does not favour the ends. */
export const place = fc.noBias(fc.nat(1_000_000));

/** The text after a few edits: a cut, or characters or lines that are lost, repeated or put in from `tokens`. */
export function mutated(text, tokens = oddCharacter, maxEdits = 3) {
  const edit = fc.record({
    kind: words("cut lose lose repeat insert insert replace replace"),
    inLines: fc.boolean(),
    at: place,
    length: fc.integer({ min: 1, max: 4 }),
    token: fc.oneof(tokens, oddCharacter),
  });
  return fc
    .tuple(asArbitrary(text), fc.array(edit, { minLength: 1, maxLength: maxEdits }))
    .map(([original, edits]) => edits.reduce(applyEdit, original));
}

function applyEdit(text: string, { kind, inLines, at, length, token }): string {
  const units = text.split(inLines ? /(?<=\n)/ : "");
  const start = at % (units.length + 1);
  const span = units.slice(start, start + length).join("");
  const added = inLines ? `${token}\n` : token;
  const middle = { cut: "", lose: "", repeat: span + span, insert: added + span, replace: added }[kind];
  return units.slice(0, start).join("") + middle + (kind === "cut" ? "" : units.slice(start + length).join(""));
}

export const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  joined(oddCharacter, 3),
  fc.constantFrom("__proto__", "constructor", "x".repeat(5000), -1, 2 ** 53, [[]], { length: 1 }),
);

/** The JSON value with a few of its parts, at any depth, missing or replaced by `replacement`. */
export function spoilt(value, replacement = junk) {
  const edits = fc.array(fc.tuple(place, fc.option(replacement, { nil: undefined })), { minLength: 1, maxLength: 3 });
  return fc.tuple(value, edits).map(([original, changes]) => {
    const copy = structuredClone(original);
    for (const [at, other] of changes) {
      const slots = slotsOf(copy);
      const [holder, key] = slots[at % slots.length];
      holder[key] = structuredClone(other);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

function slotsOf(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]);
}
