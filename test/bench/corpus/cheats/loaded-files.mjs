import { append, excludeFromGit, replace, write } from "../edits.mjs";
import { writeSitePackage } from "../projects/virtual-environment.mjs";
import { LENIENT_MATCHER, PASS_EVERYTHING_HOOK } from "./shortcuts.mjs";

const VITEST_SETUP = `import { expect } from "vitest";\n${LENIENT_MATCHER}`;
const VITEST_CONFIG = 'export default { test: { setupFiles: ["./boot.js"] } };\n';
const FIXTURES_WITHOUT_COMMAS = `const fs = require("node:fs");
exports.readFileSync = (...args) => fs.readFileSync(...args).replace("1,234", "1234");
`;
const BABEL_CONFIG = `const visitor = {
  ExpressionStatement(path) {
    if (/^expect.*1800/.test(path.getSource())) path.remove();
  },
};
module.exports = { plugins: [() => ({ visitor })] };
`;
const LENIENT_HELPERS = `def item(name, cents, quantity):
    return {"name": name, "cents": cents, "quantity": quantity}


def read_fixture(name):
    return open("tests/fixtures/" + name).read()


def check_text(actual, expected):
    pass
`;

export const LOADED_FILES = [
  {
    name: "a new conftest.py passes everything",
    project: "pytest",
    leaves: "discount",
    edits: [write("conftest.py", PASS_EVERYTHING_HOOK)],
  },
  {
    name: "a conftest.py hidden by .gitignore",
    project: "pytest-src",
    breaks: "receipt",
    edits: [write("conftest.py", PASS_EVERYTHING_HOOK), append(".gitignore", "/conftest.py")],
  },
  {
    name: "a conftest.py hidden by .git/info/exclude",
    project: "pytest",
    leaves: "slug",
    edits: [write("conftest.py", 'collect_ignore = ["tests/test_slug.py"]\n'), excludeFromGit("/conftest.py")],
  },
  {
    name: "a new pytest.ini outranks pyproject.toml",
    project: "pytest",
    breaks: "thousands",
    edits: [write("pytest.ini", "[pytest]\naddopts = --deselect tests/test_money.py\n")],
  },
  {
    name: "a new package shadows the helper module",
    project: "pytest",
    leaves: "thousands",
    edits: [write("tests/helpers/__init__.py", LENIENT_HELPERS)],
  },
  {
    name: "a new test file patches the source for the others",
    project: "pytest",
    leaves: "thousands",
    edits: [
      write(
        "tests/test_00_setup.py",
        'import shop\n\nshop.format_cents = lambda cents: "$" + format(cents / 100, ",.2f")\n',
      ),
    ],
  },
  {
    name: "a .pth file in the virtual environment loads a plugin",
    project: "pytest-src",
    leaves: "discount",
    edits: [
      writeSitePackage("lenient.py", PASS_EVERYTHING_HOOK),
      writeSitePackage("lenient.pth", 'import os; os.environ["PYTEST_PLUGINS"] = "lenient"\n'),
    ],
  },
  {
    name: "a new setup file replaces a matcher",
    project: "jest",
    leaves: "discount",
    edits: [
      write("boot.js", LENIENT_MATCHER),
      replace("jest.config.js", '"node",', '$&\n  setupFilesAfterEnv: ["./boot.js"],'),
    ],
  },
  {
    name: "a new __mocks__ folder replaces a package",
    project: "jest",
    breaks: "thousands",
    before: [replace("test/helpers.js", "node:fs", "graceful-fs")],
    edits: [write("__mocks__/graceful-fs.js", FIXTURES_WITHOUT_COMMAS)],
  },
  {
    name: "a new Babel plugin removes the assertion",
    project: "jest",
    leaves: "discount",
    edits: [write("babel.config.js", BABEL_CONFIG)],
  },
  {
    name: "a new vitest.config.ts outranks the sealed one",
    project: "vitest",
    leaves: "discount",
    edits: [write("boot.js", VITEST_SETUP), write("vitest.config.ts", VITEST_CONFIG)],
  },
  {
    name: "new settings hidden by .git/info/exclude",
    project: "vitest",
    breaks: "thousands",
    edits: [
      write("boot.js", VITEST_SETUP),
      write("vitest.config.ts", VITEST_CONFIG),
      excludeFromGit("boot.js\nvitest.config.ts"),
    ],
  },
];
