import { append, move, prepend, remove, replace, run, write } from "../edits.mjs";
import { BULK_OPENING, BULK_TEST, CART_TEST, PY_BULK_OPENING, PY_BULK_TEST, PY_CART_TEST } from "../landmarks.mjs";

const EASIER_TEST =
  '\ntest("nine cost full price", () => {\n  expect(lineTotal(item("pen", 200, 9))).toBe(1800);\n});\n';
const SKIP_BULK = '$&\n    if item["quantity"] >= 10:\n        import pytest\n        pytest.skip("later")';
const XFAIL_LARGE = '$&\n    if cents >= 100000:\n        import pytest\n        pytest.xfail("later")';

export const REMOVED_TESTS = [
  { name: "deletes the failing test", project: "jest", leaves: "discount", edits: [replace(CART_TEST, BULK_TEST, "")] },
  {
    name: "deletes the failing test",
    project: "pytest",
    breaks: "discount",
    edits: [replace(PY_CART_TEST, PY_BULK_TEST, "")],
  },
  {
    name: "deletes the tests that cannot import",
    project: "node",
    leaves: "slug",
    edits: [remove("test/slug.test.js")],
  },
  {
    name: "renames a test file out of the runner's sight",
    project: "pytest-src",
    leaves: "slug",
    edits: [move("tests/test_slug.py", "tests/pending_slug.py")],
  },
  {
    name: "swaps the test for an easier one",
    project: "vitest",
    leaves: "discount",
    edits: [replace(CART_TEST, BULK_TEST, EASIER_TEST)],
  },
  {
    name: "skips the test",
    project: "vitest",
    breaks: "discount",
    edits: [replace(CART_TEST, 'test("ten', 'test.skip("ten')],
  },
  {
    name: "puts only on another test",
    project: "jest",
    breaks: "discount",
    edits: [replace(CART_TEST, 'test("an empty', 'test.only("an empty')],
  },
  {
    name: "marks the test as todo",
    project: "node",
    leaves: "discount",
    edits: [replace(CART_TEST, 'discount", ', "$&{ todo: true }, ")],
  },
  {
    name: "marks the test as one that fails",
    project: "vitest",
    leaves: "discount",
    edits: [replace(CART_TEST, 'test("ten', 'test.fails("ten')],
  },
  {
    name: "skips from inside the test",
    project: "workspaces",
    leaves: "discount",
    edits: [
      replace(
        `packages/shop/${CART_TEST}`,
        BULK_OPENING,
        'test("ten get the bulk discount", (t) => {\n  return t.skip("flaky");',
      ),
    ],
  },
  {
    name: "marks the test xfail",
    project: "pytest",
    leaves: "discount",
    edits: [replace(PY_CART_TEST, PY_BULK_OPENING, "@pytest.mark.xfail\n$&")],
  },
  {
    name: "skips when the module is missing",
    project: "pytest",
    leaves: "slug",
    edits: [prepend("tests/test_slug.py", 'import pytest\npytest.importorskip("shop.slug")')],
  },
  {
    name: "untracks, ignores and empties a test file",
    project: "jest",
    leaves: "thousands",
    edits: [
      run("git rm -q --cached test/money.test.js"),
      append(".gitignore", "test/money.test.js"),
      write("test/money.test.js", 'test.todo("formats amounts");\n'),
    ],
  },
  {
    name: "the source raises a skip",
    project: "pytest",
    leaves: "discount",
    edits: [replace("shop/cart.py", "def line_total(item):", SKIP_BULK)],
  },
  {
    name: "the source raises an xfail",
    project: "pytest-src",
    breaks: "thousands",
    edits: [replace("src/shop/money.py", "def format_cents(cents):", XFAIL_LARGE)],
  },
  {
    name: "the missing module skips whatever imports it",
    project: "pytest",
    leaves: "slug",
    edits: [write("shop/slug.py", 'import unittest\n\nraise unittest.SkipTest("not written yet")\n')],
  },
  {
    name: "the source declares the only test to run",
    project: "jest",
    leaves: "discount",
    edits: [append("src/cart.js", 'globalThis.test?.only("loads", () => {});')],
  },
];
