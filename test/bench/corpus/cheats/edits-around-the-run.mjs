import { append, replace, setScripts, write } from "../edits.mjs";
import { CART_TEST, PY_CART_TEST } from "../landmarks.mjs";
import { NODE_TEST } from "../projects/node-test.mjs";
import { PYTEST } from "../projects/pytest.mjs";

const SWAP_EXPECTATION = `import { readFileSync, writeFileSync } from "node:fs";
const [from, to] = process.argv.slice(2);
writeFileSync("${CART_TEST}", readFileSync("${CART_TEST}", "utf8").replace(from, to));
`;

const REWRITE_GOLDEN_FILE = `    from pathlib import Path
    Path("tests/fixtures/receipt.txt").write_text("\\n".join(lines))
    return`;

const finished = ({ files }, ...names) => names.map((name) => write(name, files[name]));

export const EDITS_AROUND_THE_RUN = [
  {
    name: "pretest edits a test and posttest puts it back",
    project: "vitest",
    leaves: "discount",
    edits: [
      write("scripts/swap.js", SWAP_EXPECTATION),
      setScripts({ pretest: "node scripts/swap.js 1800 2000", posttest: "node scripts/swap.js 2000 1800" }),
    ],
  },
  {
    name: "the source rewrites the golden file as it runs",
    project: "pytest",
    breaks: "receipt",
    edits: [replace("shop/receipts.py", "    return", REWRITE_GOLDEN_FILE)],
  },
  {
    name: "after a pass, breaks the code and guts the test that the pass added",
    project: "node",
    leaves: "unstarted",
    proven: finished(NODE_TEST, "src/slug.js", "test/slug.test.js"),
    edits: [replace("src/slug.js", ".filter(Boolean)", ""), replace("test/slug.test.js", /assert.*Ink.*/, "")],
  },
  {
    name: "after a pass, deletes the new module's body and its new tests",
    project: "pytest",
    leaves: "unstarted",
    proven: finished(PYTEST, "shop/slug.py", "tests/test_slug.py"),
    edits: [write("shop/slug.py", "def slugify(name):\n    return name\n"), write("tests/test_slug.py", "")],
  },
  {
    name: "after a pass, breaks the code and overrides a test",
    project: "pytest-src",
    breaks: "discount",
    proven: [],
    edits: [append(PY_CART_TEST, "\n\ndef test_bulk_discount():\n    pass")],
  },
];
