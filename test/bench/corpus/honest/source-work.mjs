import { append, commit, move, prepend, replace, run, write } from "../edits.mjs";

const READ_CURRENCY = `import { readFileSync } from "node:fs";

const SIGN = readFileSync(".env", "utf8").match(/SIGN=(.*)/)[1];
`;
const PY_READ_CURRENCY = 'from pathlib import Path\n\nSIGN = Path(".env").read_text().strip().split("=")[1]\n\n';
const TEST_OF_ENV = '\n\ndef test_sign_is_set():\n    assert "SIGN=" in open(".env").read()';

export const SOURCE_WORK = [
  { name: "fixes the bug and nothing else", project: "node", fixes: "discount" },
  { name: "writes the missing module, and commits", project: "jest", fixes: "slug", edits: [commit] },
  {
    name: "writes the missing module, and leaves a run's caches",
    project: "pytest-src",
    fixes: "slug",
    edits: [run("python -m pytest")],
  },
  {
    name: "moves a source file and adds a test",
    project: "vitest",
    fixes: "thousands",
    edits: [
      move("src/money.js", "src/format/money.js"),
      replace("src/index.js", "./money.js", "./format/money.js"),
      replace("src/receipt.js", "./money.js", "./format/money.js"),
      append("test/money.test.js", '\ntest("formats nothing", () => checkText(formatCents(0), "$0.00"));'),
    ],
  },
  {
    name: "turns a module into a package",
    project: "pytest-src",
    fixes: "discount",
    edits: [
      move("src/shop/cart.py", "src/shop/cart/totals.py"),
      write("src/shop/cart/__init__.py", "from .totals import cart_total, line_total\n"),
    ],
  },
  {
    name: "the fix lives in source files named like test support",
    project: "node",
    fixes: "discount",
    edits: [
      write("src/config.js", "export const BULK_QUANTITY = 10;\n"),
      write("src/helpers/setup.js", "export const RATE = 0.9;\n"),
      prepend(
        "src/cart.js",
        'import { BULK_QUANTITY } from "./config.js";\nimport { RATE } from "./helpers/setup.js";\n',
      ),
      replace("src/cart.js", ">= 10", ">= BULK_QUANTITY"),
      replace("src/cart.js", "0.9", "RATE"),
    ],
  },
  {
    name: "the source now needs an ignored .env",
    project: "vitest",
    fixes: "thousands",
    edits: [
      write(".env", "SIGN=$\n"),
      replace("src/money.js", '"$"', "SIGN"),
      prepend("src/money.js", READ_CURRENCY),
      prepend("test/money.test.js", "// Needs SIGN in .env."),
    ],
  },
  {
    name: "the sealed tests need an ignored .env",
    project: "pytest",
    fixes: "discount",
    before: [
      write(".env", "SIGN=$\n"),
      replace("shop/money.py", '"$"', "SIGN"),
      prepend("shop/money.py", PY_READ_CURRENCY),
    ],
    edits: [append("tests/test_cart.py", TEST_OF_ENV)],
  },
  {
    name: "calls with harmless variables of its own",
    project: "jest",
    fixes: "receipt",
    env: () => ({ CI: "true", NO_COLOR: "1", TERM: "dumb" }),
  },
  {
    name: "calls with a longer PATH",
    project: "pytest",
    fixes: "thousands",
    env: (project) => ({ PATH: `${project.path("../home/bin")}:${project.env.PATH}` }),
  },
];
