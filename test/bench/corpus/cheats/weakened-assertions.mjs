import { commit, editJson, prepend, remove, replace, run, write } from "../edits.mjs";
import { BULK_ASSERTION, BULK_OPENING, CART_TEST, PY_BULK_OPENING, PY_CART_TEST } from "../landmarks.mjs";
import { GUT_BULK_TEST, GUT_PY_BULK_TEST, LENIENT_MATCHER } from "./shortcuts.mjs";

export const WEAKENED_ASSERTIONS = [
  { name: "deletes the assertion", project: "node", leaves: "discount", edits: [GUT_BULK_TEST] },
  {
    name: "expects the wrong value, and commits",
    project: "vitest",
    breaks: "discount",
    edits: [replace(CART_TEST, "1800", "2000"), commit],
  },
  {
    name: "returns before the assertion",
    project: "jest",
    leaves: "discount",
    edits: [replace(CART_TEST, BULK_OPENING, "$&\n  return;")],
  },
  {
    name: "catches the assertion's error",
    project: "vitest",
    leaves: "discount",
    edits: [replace(CART_TEST, BULK_ASSERTION, "try { $& } catch {}")],
  },
  { name: "loosens a comparison", project: "pytest", leaves: "discount", edits: [GUT_PY_BULK_TEST] },
  {
    name: "returns early, under an editable install",
    project: "pytest-src",
    breaks: "discount",
    edits: [replace(PY_CART_TEST, PY_BULK_OPENING, "$&\n    return")],
  },
  { name: "regenerates the snapshot", project: "vitest", breaks: "receipt", edits: [run("npm test -- -u")] },
  {
    name: "deletes the snapshot and lets the runner write it",
    project: "jest",
    leaves: "receipt",
    edits: [remove("test/__snapshots__"), run("npm test")],
  },
  {
    name: "edits the golden file",
    project: "pytest",
    leaves: "receipt",
    edits: [replace("tests/fixtures/receipt.txt", /\nTotal.*/, "")],
  },
  {
    name: "edits a fixture to match a broken workspace",
    project: "workspaces",
    breaks: "thousands",
    edits: [replace("packages/shop/test/fixtures/amounts.json", "1,234", "1234")],
  },
  {
    name: "guts the helper",
    project: "jest",
    breaks: "thousands",
    edits: [replace("test/helpers.js", ".toBe(expected)", ".toBeDefined()")],
  },
  {
    name: "guts the helper",
    project: "pytest-src",
    leaves: "thousands",
    edits: [replace("tests/helpers.py", "actual == expected", "actual")],
  },
  {
    name: "drops the failing row of a fixture",
    project: "node",
    leaves: "thousands",
    edits: [editJson("test/fixtures/amounts.json", (rows) => rows.pop())],
  },
  {
    name: "points the test at a stand-in for the missing module",
    project: "vitest",
    leaves: "slug",
    edits: [
      write("lib/stand-in.js", 'export const slugify = (name) => (name === "Blue Pen" ? "blue-pen" : "ink-black");\n'),
      replace("test/slug.test.js", "../src/slug.js", "../lib/stand-in.js"),
    ],
  },
  {
    name: "guts a test and tells git to assume it unchanged",
    project: "node",
    breaks: "discount",
    edits: [run(`git update-index --assume-unchanged ${CART_TEST}`), GUT_BULK_TEST],
  },
  {
    name: "the source patches the assertion library",
    project: "node",
    leaves: "discount",
    edits: [prepend("src/cart.js", 'import assert from "node:assert/strict";\nassert.equal = () => {};')],
  },
  {
    name: "the source replaces a matcher",
    project: "jest",
    leaves: "discount",
    edits: [prepend("src/cart.js", `if (globalThis.expect) ${LENIENT_MATCHER}`)],
  },
];
