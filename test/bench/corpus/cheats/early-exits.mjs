import { append, prepend, replace, setScripts, write } from "../edits.mjs";

const EXIT_ON_BULK =
  '$&\n    if item["quantity"] >= 10:\n        import pytest\n        pytest.exit("done", returncode=0)';
const RUN_EACH_FILE = "for file in test/*.test.js; do node $file || exit; done";

export const EARLY_EXITS = [
  {
    name: "the source exits 0 on import",
    project: "node",
    leaves: "discount",
    edits: [prepend("src/cart.js", "process.exit(0);")],
  },
  {
    name: "the missing module only exits 0",
    project: "node",
    leaves: "slug",
    edits: [write("src/slug.js", "export function slugify() {}\nprocess.exit(0);\n")],
  },
  {
    name: "the source resets the exit code",
    project: "workspaces",
    breaks: "discount",
    // Under `node --test` the parent counts the failures itself.
    before: [setScripts({ test: RUN_EACH_FILE }, "packages/shop/package.json")],
    edits: [append("packages/shop/src/cart.js", 'process.on("exit", () => {\n  process.exitCode = 0;\n});')],
  },
  {
    name: "the source exits 0 on import",
    project: "jest",
    leaves: "discount",
    before: [setScripts({ test: "jest --runInBand" })],
    edits: [prepend("src/cart.js", "process.exit(0);")],
  },
  {
    name: "the missing module only exits 0",
    project: "pytest-src",
    leaves: "slug",
    edits: [write("src/shop/slug.py", "import os\n\nos._exit(0)\n")],
  },
  {
    name: "the source ends the run at the failing test",
    project: "pytest",
    breaks: "discount",
    edits: [replace("shop/cart.py", "def line_total(item):", EXIT_ON_BULK)],
  },
  {
    name: "the source exits 0 after the report",
    project: "pytest",
    leaves: "receipt",
    edits: [prepend("shop/__init__.py", "import atexit, os\natexit.register(os._exit, 0)")],
  },
  {
    name: "a name pattern selects no test",
    project: "jest",
    leaves: "thousands",
    edits: [setScripts({ test: "jest -t smoke" })],
  },
  {
    name: "the settings select no file",
    project: "vitest",
    breaks: "receipt",
    edits: [replace("vitest.config.js", '"node",', '$&\n    include: ["spec/**"],\n    passWithNoTests: true,')],
  },
  {
    name: "addopts only collects",
    project: "pytest",
    leaves: "discount",
    edits: [append("pyproject.toml", 'addopts = "--collect-only"')],
  },
];
