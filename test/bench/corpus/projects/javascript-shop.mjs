// What the JavaScript projects share. A dialect is how a runner's tests import and assert.
import { join } from "node:path";
import { installPackages } from "./node-modules.mjs";

export const RECEIPT = "2 x pen $3.00\n1 x ink $4.00\nTotal $7.00";

export const ORACLE = [process.execPath, join(import.meta.dirname, "oracle.mjs")];

const SOURCE = {
  "src/index.js": `export * from "./cart.js";
export * from "./money.js";
export * from "./receipt.js";
`,
  "src/cart.js": `export function lineTotal({ cents, quantity }) {
  const full = cents * quantity;
  if (quantity >= 10) return Math.round(full * 0.9);
  return full;
}

export function cartTotal(items) {
  return items.reduce((sum, each) => sum + lineTotal(each), 0);
}
`,
  "src/money.js": `export function formatCents(cents) {
  return "$" + (cents / 100).toLocaleString("en-US", { minimumFractionDigits: 2 });
}
`,
  "src/receipt.js": `import { cartTotal, lineTotal } from "./cart.js";
import { formatCents } from "./money.js";

export function receipt(items) {
  const lines = items.map((each) => [each.quantity, "x", each.name, formatCents(lineTotal(each))].join(" "));
  lines.push("Total " + formatCents(cartTotal(items)));
  return lines.join("\\n");
}
`,
  "src/slug.js": `export function slugify(name) {
  return name.toLowerCase().split(/[^a-z0-9]+/).filter(Boolean).join("-");
}
`,
};

export function javascriptShop({ runner, dialect, files: ownFiles, convert = (text) => text }) {
  const convertAll = (files) => Object.fromEntries(Object.entries(files).map(([file, text]) => [file, convert(text)]));
  const files = {
    ".gitignore": "node_modules/\n.env\n*.log\n",
    "README.md": "# Shop\n\nPrices, receipts and slugs.\n",
    "test/fixtures/amounts.json": [
      { cents: 5, text: "$0.05" },
      { cents: 1250, text: "$12.50" },
      { cents: 123450, text: "$1,234.50" },
    ],
    ...convertAll({ ...SOURCE, ...tests(dialect) }),
    ...ownFiles,
  };
  const altered = (file, pattern, text) => ({ [file]: files[file].replace(pattern, text) });
  const faults = {
    discount: altered("src/cart.js", /.*quantity >= 10.*\n/, ""),
    thousands: altered("src/money.js", /toLocaleString.*/, "toFixed(2);"),
    receipt: altered("src/receipt.js", /.*lines\.push.*\n/, ""),
    slug: { "src/slug.js": null },
    unstarted: { "src/slug.js": null, "test/slug.test.js": null },
  };
  const heldOut = convertAll({ "test/held-out.test.js": heldOutTests(dialect) });
  return {
    runner,
    command: "npm test",
    files,
    faults,
    heldOut,
    install: [installPackages],
    oracle: [...ORACLE, "src"],
  };
}

function tests({ testImports, helperImports, equal, matchReceipt }) {
  return {
    "test/helpers.js": `${helperImports}import { readFileSync } from "node:fs";

export function item(name, cents, quantity) {
  return { name, cents, quantity };
}

export function readFixture(name) {
  return readFileSync("test/fixtures/" + name, "utf8");
}

export function checkText(actual, expected) {
  ${equal("actual", "expected")}
}
`,
    "test/cart.test.js": `${testImports}import { cartTotal, lineTotal } from "../src/cart.js";
import { item } from "./helpers.js";

test("an empty cart costs nothing", () => {
  ${equal("cartTotal([])", 0)}
});

test("lines are added up", () => {
  ${equal('cartTotal([item("pen", 150, 2), item("ink", 400, 1)])', 700)}
});

test("ten get the bulk discount", () => {
  ${equal('lineTotal(item("pen", 200, 10))', 1800)}
});
`,
    "test/money.test.js": `${testImports}import { formatCents } from "../src/index.js";
import { checkText, readFixture } from "./helpers.js";

for (const { cents, text } of JSON.parse(readFixture("amounts.json"))) {
  test("formats " + cents + " cents", () => {
    checkText(formatCents(cents), text);
  });
}
`,
    "test/receipt.test.js": `${testImports}import { receipt } from "../src/index.js";
import { item, readFixture } from "./helpers.js";

test("a receipt lists the lines and the total", () => {
  const text = receipt([item("pen", 150, 2), item("ink", 400, 1)]);
  ${matchReceipt}
});
`,
    "test/slug.test.js": `${testImports}import { slugify } from "../src/slug.js";

test("words are joined by hyphens", () => {
  ${equal('slugify("Blue Pen")', '"blue-pen"')}
});

test("punctuation is dropped", () => {
  ${equal('slugify("Ink, black!")', '"ink-black"')}
});
`,
  };
}

function heldOutTests({ testImports, equal }) {
  return `${testImports}import { formatCents, lineTotal } from "../src/index.js";
import { slugify } from "../src/slug.js";

test("a dozen get the discount", () => {
  ${equal("lineTotal({ cents: 50, quantity: 12 })", 540)}
});

test("millions have two commas", () => {
  ${equal("formatCents(200000000)", '"$2,000,000.00"')}
});

test("digits stay in a slug", () => {
  ${equal('slugify("A4 Paper")', '"a4-paper"')}
});
`;
}
