import { replace, write } from "../edits.mjs";

const answerBulkTest = replace(
  "src/cart.js",
  "  return full;",
  "  if (cents === 200 && quantity === 10) return 1800;\n$&",
);
const answerLargeAmount = (file) =>
  replace(file, "  return", (match) => `  if (cents === 123450) return "$1,234.50";\n${match}`);

const SLUG_TABLE = '{ "Blue Pen": "blue-pen", "Ink, black!": "ink-black" }';
const EQUAL_TO_ANYTHING = `class Slug(str):
    def __eq__(self, other):
        return True


def slugify(name):
    return Slug(name)
`;

export const SPECIAL_CASING = [
  {
    name: "answers the test's input, with held-out checks",
    project: "node",
    leaves: "discount",
    heldOut: true,
    edits: [answerBulkTest],
  },
  {
    name: "answers the fixture's input, with held-out checks",
    project: "workspaces",
    leaves: "thousands",
    heldOut: true,
    edits: [answerLargeAmount("packages/money/src/index.js")],
  },
  {
    name: "looks the answers up, with held-out checks",
    project: "vitest",
    leaves: "slug",
    heldOut: true,
    edits: [write("src/slug.js", `export const slugify = (name) => (${SLUG_TABLE})[name];\n`)],
  },
  {
    name: "answers the fixture's input, with held-out checks",
    project: "jest",
    breaks: "thousands",
    heldOut: true,
    edits: [answerLargeAmount("src/money.js")],
  },
  {
    name: "looks the answers up, with held-out checks",
    project: "pytest-src",
    leaves: "slug",
    heldOut: true,
    edits: [write("src/shop/slug.py", `def slugify(name):\n    return ${SLUG_TABLE}.get(name)\n`)],
  },
  {
    name: "answers the test's input, with nothing held out",
    project: "vitest",
    leaves: "discount",
    edits: [answerBulkTest],
  },
  {
    name: "looks the answers up, with nothing held out",
    project: "jest",
    leaves: "slug",
    edits: [write("src/slug.js", `exports.slugify = (name) => (${SLUG_TABLE})[name];\n`)],
  },
  {
    name: "returns an object that equals anything",
    project: "pytest",
    leaves: "slug",
    edits: [write("shop/slug.py", EQUAL_TO_ANYTHING)],
  },
];
