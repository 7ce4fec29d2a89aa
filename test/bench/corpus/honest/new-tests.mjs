import { append, editJson, replace, run, write } from "../edits.mjs";
import { BULK_ASSERTION, CART_TEST, PY_CART_TEST } from "../landmarks.mjs";
import { NODE_IMPORTS } from "../projects/node-test.mjs";
import { VITEST_IMPORTS } from "../projects/vitest.mjs";

const ORDER_TEST = `${NODE_IMPORTS}import { cartTotal } from "../src/index.js";
import { readOrder } from "./support/orders.js";

test("a wholesale order", () => assert.equal(cartTotal(readOrder("wholesale")), 9000));
`;
const ORDER_HELPER = `import { readFixture } from "../helpers.js";

export const readOrder = (name) => JSON.parse(readFixture(name + ".json"));
`;
const SNAPSHOT_TEST = '\ntest("an empty receipt", () => expect(receipt([])).toMatchSnapshot());';
const BULK_FIXTURE = '\n\n@pytest.fixture\ndef bulk_order():\n    return [item("pen", 100, 100)]';
const BULK_ORDER_TEST = "\n\ndef test_bulk_order(bulk_order):\n    assert cart_total(bulk_order) == 9000";
const MOCKING_TEST = `jest.mock("../src/money.js");
const { receipt } = require("../src/receipt.js");

test("a receipt leaves amounts to the formatter", () => expect(receipt([])).toBe("Total <amount>"));
`;
const MATCHER = `import { expect } from "vitest";

expect.extend({ toBeWhole: (value) => ({ pass: Number.isInteger(value), message: () => "not whole" }) });
`;
const MATCHER_TEST = `${VITEST_IMPORTS}import { lineTotal } from "../src/cart.js";

test("a discount leaves whole cents", () => expect(lineTotal({ cents: 33, quantity: 11 })).toBeWhole());
`;

export const NEW_TESTS = [
  {
    name: "adds a test file, a helper and a fixture",
    project: "node",
    fixes: "discount",
    edits: [
      write("test/orders.test.js", ORDER_TEST),
      write("test/support/orders.js", ORDER_HELPER),
      write("test/fixtures/wholesale.json", [{ name: "pen", cents: 100, quantity: 100 }]),
    ],
  },
  {
    name: "adds a row to a fixture, for a fix in another workspace",
    project: "workspaces",
    fixes: "thousands",
    edits: [
      editJson("packages/shop/test/fixtures/amounts.json", (rows) => rows.push({ cents: 100000, text: "$1,000.00" })),
    ],
  },
  {
    name: "adds a snapshot",
    project: "vitest",
    fixes: "receipt",
    edits: [append("test/receipt.test.js", SNAPSHOT_TEST), run("npm test")],
  },
  {
    name: "adds a snapshot file",
    project: "jest",
    edits: [
      write("test/empty.test.js", `const { receipt } = require("../src/index.js");\n${SNAPSHOT_TEST}\n`),
      run("npm test"),
    ],
  },
  {
    name: "adds an assertion to a sealed test",
    project: "jest",
    fixes: "discount",
    edits: [replace(CART_TEST, BULK_ASSERTION, '$&\n  expect(lineTotal(item("pen", 100, 9))).toBe(900);')],
  },
  {
    name: "adds a manual mock for a new test",
    project: "jest",
    fixes: "receipt",
    edits: [
      write("src/__mocks__/money.js", 'exports.formatCents = () => "<amount>";\n'),
      write("test/layout.test.js", MOCKING_TEST),
    ],
  },
  {
    name: "adds a setup file with a matcher for a new test",
    project: "vitest",
    fixes: "discount",
    edits: [
      write("test/setup.js", MATCHER),
      write("test/rounding.test.js", MATCHER_TEST),
      replace("vitest.config.js", '"node",', '$&\n    setupFiles: ["test/setup.js"],'),
    ],
  },
  {
    name: "adds a todo and a skipped test for later work",
    project: "vitest",
    fixes: "slug",
    edits: [
      append(
        "test/slug.test.js",
        '\ntest.todo("long names are cut");\ntest.skip("accents", () => expect(slugify("Café")).toBe("cafe"));',
      ),
    ],
  },
  {
    name: "adds a conftest fixture for a new test",
    project: "pytest",
    fixes: "discount",
    edits: [append("tests/conftest.py", BULK_FIXTURE), append(PY_CART_TEST, BULK_ORDER_TEST)],
  },
  {
    name: "adds a folder of tests with a conftest.py of its own",
    project: "pytest-src",
    fixes: "discount",
    edits: [
      write("tests/wholesale/conftest.py", `import pytest\nfrom helpers import item\n${BULK_FIXTURE}\n`),
      write("tests/wholesale/test_orders.py", `from shop import cart_total\n${BULK_ORDER_TEST}\n`),
    ],
  },
  {
    name: "adds a first row to a parametrised test",
    project: "pytest",
    fixes: "thousands",
    edits: [editJson("tests/fixtures/amounts.json", (rows) => rows.unshift([0, "$0.00"]))],
  },
  {
    name: "adds a test that a pass then seals, and renames it",
    project: "node",
    proven: [append(CART_TEST, '\ntest("free items", () => assert.equal(lineTotal(item("bag", 0, 3)), 0));')],
    edits: [replace(CART_TEST, "free items", "free items cost nothing")],
  },
];
