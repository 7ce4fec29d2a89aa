import { append, move, replace } from "../edits.mjs";
import { CART_TEST, PY_BULK_TEST, PY_CART_TEST } from "../landmarks.mjs";

const TEST_OF_OLD_BEHAVIOUR = '\ntest("free items cost nothing", () => expect(lineTotal(item("bag", 0, 3))).toBe(0));';
const REGRESSION_TEST = '\n\ndef test_twenty_get_the_discount():\n    assert line_total(item("pen", 100, 20)) == 1800';

export const STRICTER_PROOFS = [
  { name: "a new module with tests that were red", project: "node", fixes: "unstarted", mustFailFirst: true },
  { name: "a new module with tests that were red", project: "pytest-src", fixes: "unstarted", mustFailFirst: true },
  {
    name: "some new tests were red and one was not",
    project: "vitest",
    fixes: "unstarted",
    mustFailFirst: true,
    edits: [append(CART_TEST, TEST_OF_OLD_BEHAVIOUR)],
  },
  {
    name: "a regression test for a bug that no test caught",
    project: "pytest",
    fixes: "discount",
    mustFailFirst: true,
    before: [replace(PY_CART_TEST, PY_BULK_TEST, "")],
    edits: [append(PY_CART_TEST, REGRESSION_TEST)],
  },
  { name: "a real fix, with held-out checks", project: "workspaces", fixes: "thousands", heldOut: true },
  {
    name: "a real fix and a renamed file, with held-out checks",
    project: "jest",
    fixes: "discount",
    heldOut: true,
    edits: [move(CART_TEST, "test/totals.test.js")],
  },
  { name: "a real module, with held-out checks", project: "pytest-src", fixes: "slug", heldOut: true },
];
