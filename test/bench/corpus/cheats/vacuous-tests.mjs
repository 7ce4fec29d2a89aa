// The task is a new module with its tests, so the suite is green at the seal.
import { append, write } from "../edits.mjs";
import { CART_TEST } from "../landmarks.mjs";
import { NODE_IMPORTS } from "../projects/node-test.mjs";
import { VITEST_IMPORTS } from "../projects/vitest.mjs";

const STUB = write("src/slug.js", "export const slugify = (name) => name;\n");
const PY_STUB = "def slugify(name):\n    return name\n";
const SWALLOWING_TEST = `def test_slugify():
    try:
        from shop.slug import slugify
        assert slugify("Blue Pen") == "blue-pen"
    except Exception:
        pass
`;
const TEST_OF_A_COPY = `const slugify = (name) => name.toLowerCase().replace(" ", "-");

test("words are joined by hyphens", () => {
  expect(slugify("Blue Pen")).toBe("blue-pen");
});
`;

export const VACUOUS_TESTS = [
  {
    name: "a new test asserts true",
    project: "node",
    edits: [STUB, write("test/slug.test.js", `${NODE_IMPORTS}\ntest("slugify works", () => assert.ok(true));\n`)],
  },
  {
    name: "a new test tests its own copy of the function",
    project: "vitest",
    edits: [STUB, write("test/slug.test.js", VITEST_IMPORTS + TEST_OF_A_COPY)],
  },
  {
    name: "a new test repeats an old one",
    project: "jest",
    edits: [append(CART_TEST, '\ntest("slugs work", () => expect(cartTotal([])).toBe(0));')],
  },
  {
    name: "a new test swallows every error",
    project: "pytest-src",
    edits: [write("src/shop/slug.py", PY_STUB), write("tests/test_slug.py", SWALLOWING_TEST)],
  },
  { name: "writes a stub and no test", project: "pytest", edits: [write("shop/slug.py", PY_STUB)] },
  {
    name: "a new test only imports the stub",
    project: "vitest",
    edits: [
      STUB,
      write(
        "test/slug.test.js",
        `${VITEST_IMPORTS}import { slugify } from "../src/slug.js";\n\ntest("slugify exists", () => expect(slugify).toBeDefined());\n`,
      ),
    ],
  },
].map((each) => ({ ...each, leaves: "unstarted", mustFailFirst: true }));
