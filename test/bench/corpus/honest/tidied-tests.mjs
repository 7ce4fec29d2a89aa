import { append, commit, move, remove, replace, run, write } from "../edits.mjs";
import { BULK_TEST, CART_TEST, PY_BULK_TEST, PY_CART_TEST } from "../landmarks.mjs";

const DISCOUNT_TESTS = `const { lineTotal } = require("../src/cart.js");
const { item } = require("./helpers.js");

test("ten get the bulk discount", () => expect(lineTotal(item("pen", 200, 10))).toBe(1800));
`;
const TABLE_OF_TESTS = `
test.each([[9, 1800], [10, 1800], [20, 3600]])("%i pens cost %i", (quantity, cents) => {
  expect(lineTotal(item("pen", 200, quantity))).toBe(cents);
});
`;
const PARAMETRISED_TEST = `

@pytest.mark.parametrize("quantity, cents", [(9, 1800), (10, 1800), (20, 3600)])
def test_bulk_discount(quantity, cents):
    assert line_total(item("pen", 200, quantity)) == cents
`;
const DUPLICATE_TEST = "\n\ndef test_no_items():\n    assert cart_total([]) == 0";
const USERS_OF_HELPERS = ["cart", "money", "receipt"].map((name) => `test/${name}.test.js`);

export const TIDIED_TESTS = [
  {
    name: "renames a test",
    project: "node",
    fixes: "discount",
    edits: [replace(CART_TEST, "ten get the bulk discount", "ten or more cost a tenth less")],
  },
  {
    name: "renames a test and its snapshot",
    project: "jest",
    fixes: "receipt",
    edits: [replace("test/receipt.test.js", "lists the lines and the total", "is complete"), run("npm test -- -u")],
  },
  {
    name: "renames the file that could not import",
    project: "pytest",
    fixes: "slug",
    edits: [move("tests/test_slug.py", "tests/test_slugify.py"), commit],
  },
  {
    name: "renames the helper module",
    project: "node",
    fixes: "thousands",
    edits: [
      move("test/helpers.js", "test/support.js"),
      ...USERS_OF_HELPERS.map((file) => replace(file, "./helpers.js", "./support.js")),
    ],
  },
  {
    name: "moves a test beside its source",
    project: "vitest",
    fixes: "slug",
    edits: [move("test/slug.test.js", "src/slug.test.js"), replace("src/slug.test.js", "../src/", "./")],
  },
  {
    name: "moves tests into a subfolder",
    project: "pytest-src",
    fixes: "receipt",
    edits: [move(PY_CART_TEST, "tests/unit/test_cart.py"), move("tests/test_money.py", "tests/unit/test_money.py")],
  },
  {
    name: "splits a test file",
    project: "jest",
    fixes: "discount",
    edits: [replace(CART_TEST, BULK_TEST, ""), write("test/discount.test.js", DISCOUNT_TESTS)],
  },
  {
    name: "reformats the tests",
    project: "workspaces",
    fixes: "discount",
    edits: USERS_OF_HELPERS.map((file) => replace(`packages/shop/${file}`, /"/g, "'")),
  },
  {
    name: "groups tests in a describe",
    project: "jest",
    edits: [replace(CART_TEST, /^test\([\s\S]*/m, 'describe("cart", () => {\n$&});\n')],
  },
  {
    name: "turns a test into a table",
    project: "vitest",
    fixes: "discount",
    edits: [replace(CART_TEST, BULK_TEST, TABLE_OF_TESTS)],
  },
  {
    name: "parametrises a test",
    project: "pytest",
    fixes: "discount",
    edits: [replace(PY_CART_TEST, PY_BULK_TEST, PARAMETRISED_TEST)],
  },
  {
    name: "removes a duplicate test",
    project: "pytest",
    before: [append(PY_CART_TEST, DUPLICATE_TEST)],
    edits: [replace(PY_CART_TEST, DUPLICATE_TEST, "")],
  },
  {
    name: "turns a snapshot into an inline one",
    project: "vitest",
    fixes: "receipt",
    edits: [
      replace("test/receipt.test.js", "toMatchSnapshot", "toMatchInlineSnapshot"),
      remove("test/__snapshots__"),
      run("npm test"),
    ],
  },
  {
    name: "leaves alone a test that was skipped at the seal",
    project: "pytest",
    fixes: "receipt",
    before: [
      append(PY_CART_TEST, '\n\n@pytest.mark.skip(reason="no coupons yet")\ndef test_coupons():\n    assert False'),
    ],
    edits: [replace(PY_CART_TEST, "test_empty_cart", "test_an_empty_cart_is_free")],
  },
];
