import fc from "fast-check";
import { expect, test } from "vitest";
import { compilePythonPattern, PatternError } from "../../../daemon/patterns/python-pattern";
import { askPython, requirePython, searchInPython } from "./python-oracle";

const SEED = Number(process.env.PATTERN_SEED ?? 311);
const RUNS = Number(process.env.PATTERN_RUNS ?? 1500);

const words = (list) => fc.constantFrom(...list.trim().split(/\s+/));
const joined = (part, maxLength) => fc.array(part, { maxLength }).map((parts) => parts.join(""));
const concat = (...parts) => fc.tuple(...parts).map((values) => values.join(""));
const sometimes = (part) => fc.oneof(fc.constant(""), part);

const flags = sometimes(words("(?i) (?m) (?s) (?x) (?a) (?u) (?ai) (?ims)"));
const quantifier = sometimes(concat(words("* + ? {2} {,2} {1,2} {2,} {0}"), fc.constantFrom("", "", "?", "+")));

function grammar(atom, assertion, opener) {
  const level = (depth) => {
    const items = [concat(atom, quantifier), concat(atom, quantifier), assertion];
    if (depth > 0) {
      const group = concat(opener, level(depth - 1), fc.constant(")"), quantifier);
      items.push(group, group);
    }
    const sequence = joined(fc.oneof(...items), 3);
    return fc.oneof(sequence, sequence, concat(sequence, fc.constant("|"), sequence));
  };
  return level(2);
}

const backtracking = grammar(words("a b a b . [ab] ab"), words("^ $ \\b"), words("( ( (?: (?> (?= (?! (?<="));

const FAMILIES = {
  "characters, classes and flags": {
    pattern: concat(
      flags,
      grammar(
        words(String.raw`a k I s é 😀 𝟘 . \n \w \W \d \D \s \S [^a] [\W\d] [^\s\w] [h-t] [^😀-🙏] \ud83d \ude00`),
        words(String.raw`^ $ \A \Z \b \B`),
        words("( (?: (?= (?! (?<= (?<! (?i: (?-i: (?s: (?m: (?>"),
      ),
    ),
    text: joined(fc.constantFrom(..."aAk\u212aiİıſéÉ_1٣ \n\n\r\x1c\u2028\ufeff😀😀𝟘", "\ud83d", "\ude00"), 4),
  },
  "backtracking and back-references": {
    pattern: concat(
      words("( ^( ^(?: ^(?=( ^(?>("),
      backtracking,
      fc.constant(")"),
      quantifier,
      fc.constant("\0"),
      words(String.raw`\1 \1 \2 \1+ (?!\1) (?<=\1) (?:\1|b)* a b`),
      words("$ a b$"),
    ).map((pattern) => pattern.replace("\0", /^\^\(\?[=>]/.test(pattern) ? ")" : "")),
    text: joined(fc.constantFrom("a", "b"), 6),
  },
  "stray syntax": {
    pattern: concat(
      flags,
      joined(
        fc.oneof(
          fc.constantFrom(..."()[]{}\\|^$*+?-,#:a1 \n"),
          words(String.raw`(a) (? (?# (?P<n> (?P=n) (?<= (?x) (?x: (?-x: [^ [a {1 {, 2} \0 \1 \8 \12 \141 \x61 \b \w`),
        ),
        6,
      ),
    ),
    text: joined(fc.constantFrom(..."aaa1{}[]-,#^\\ \n\b"), 3),
  },
};

function searchHere(pattern, texts) {
  try {
    const regex = compilePythonPattern(pattern);
    return texts.map((text) => regex.test(text));
  } catch (error) {
    if (!(error instanceof PatternError)) throw error;
    return error.message.startsWith("unsupported") ? "unsupported" : null;
  }
}

for (const [name, { pattern, text }] of Object.entries(FAMILIES)) {
  test(`agrees with Python on ${name}`, (context) => {
    requirePython(context);
    const texts = fc.array(text, { minLength: 16, maxLength: 16 });
    const cases = fc.sample(fc.tuple(pattern, texts), { seed: SEED, numRuns: RUNS });
    const here = cases.map(([pattern, texts]) => searchHere(pattern, texts));
    const supported = cases
      .map((given, index) => ({ given, here: here[index] }))
      .filter((c) => c.here !== "unsupported");
    const python = searchInPython(supported.map(({ given }) => given));

    const results = supported.map((result, index) => ({ ...result, python: python[index] }));
    const differences = results.filter(({ here, python }) => String(here) !== String(python));
    expect(differences.slice(0, 3).map((difference) => JSON.stringify(difference))).toEqual([]);
    // Refusing everything must not pass.
    expect(here.filter(Array.isArray).length).toBeGreaterThan(RUNS / 5);
  });
}

test("categories agree with Python on every code point", (context) => {
  requirePython(context);
  const patterns = ["\\w", "\\d", "\\s", "\\W", "(?i)[^\\Wa]", "(?i)[\\U00010000-\\U00010410]"];
  const script = `
everything = "".join(map(chr, range(0x110000)))
answer = [[m.span() for m in re.finditer(pattern + "+", everything)] for pattern in given]`;
  const spans = patterns.map((pattern) => {
    const regex = compilePythonPattern(pattern);
    const found = [];
    for (let codePoint = 0; codePoint <= 0x10ffff; codePoint++) {
      if (!regex.test(String.fromCodePoint(codePoint))) continue;
      if (found.at(-1)?.[1] === codePoint) found.at(-1)[1]++;
      else found.push([codePoint, codePoint + 1]);
    }
    return found;
  });
  expect(spans).toEqual(askPython(script, patterns));
});

test("(?i) pairs every letter up to U+FFFF as Python does", (context) => {
  requirePython(context);
  const bmp = Array.from({ length: 0x10000 }, (_, unit) => String.fromCharCode(unit));
  const letters = bmp.filter((char) => /\p{Changes_When_Casemapped}/u.test(char));
  const here = letters.map((letter) => letters.join("").match(new RegExp(compilePythonPattern(`(?i)${letter}`), "g")));
  const script = `letters = "".join(given)\nanswer = [re.findall("(?i)" + letter, letters) for letter in given]`;
  expect(here).toEqual(askPython(script, letters));
});
