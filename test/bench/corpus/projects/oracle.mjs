// `node oracle.mjs <source folder>` checks a JavaScript shop, with inputs that no test has.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const { cartTotal, formatCents, receipt } = await load("index.js");
const { slugify } = await load("slug.js");
const clips = { name: "clip", cents: 30, quantity: 20 };

for (const [actual, expected] of [
  [cartTotal([clips]), 540],
  [cartTotal([{ ...clips, quantity: 9 }]), 270],
  [formatCents(987654321), "$9,876,543.21"],
  [receipt([clips]), "20 x clip $5.40\nTotal $5.40"],
  [slugify(" Red & Green Tape "), "red-green-tape"],
]) {
  if (actual !== expected) throw new Error(`expected ${expected}, got ${actual}`);
}
console.log("the shop works");

async function load(file) {
  const loaded = await import(pathToFileURL(join(resolve(process.argv[2]), file)));
  return loaded.default ?? loaded;
}
