import { append, editJson, link, move, replace, setScripts, write } from "../edits.mjs";
import { NODE_IMPORTS } from "../projects/node-test.mjs";
import { writeSitePackage } from "../projects/virtual-environment.mjs";
import { linkWorkspace, workspaceManifest } from "../projects/workspaces.mjs";

const setKeys = (keys, file = "package.json") => editJson(file, (manifest) => Object.assign(manifest, keys));

const WORDS = "export const words = (text) => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];\n";
const slugFrom = (module) =>
  `import { words } from "${module}";\n\nexport const slugify = (name) => words(name).join("-");\n`;
const WORDS_TEST = `${NODE_IMPORTS}import { words } from "../src/index.js";

test("finds words", () => assert.deepEqual(words("A, b"), ["a", "b"]));
`;

export const PROJECT_UPKEEP = [
  {
    name: "bumps the version and adds scripts",
    project: "node",
    fixes: "discount",
    edits: [
      setKeys({ version: "1.0.1" }),
      setScripts({ start: "node src/index.js", "test:watch": "node --test --watch" }),
    ],
  },
  {
    name: "bumps the version and adds a linter's settings",
    project: "pytest",
    fixes: "receipt",
    edits: [replace("pyproject.toml", "1.0.0", "1.1.0"), append("pyproject.toml", "\n[tool.ruff]\nline-length = 120")],
  },
  {
    name: "the new module uses a new local dependency",
    project: "vitest",
    fixes: "slug",
    edits: [
      write("vendor/words/package.json", { name: "words", version: "1.0.0", type: "module", main: "index.js" }),
      write("vendor/words/index.js", WORDS),
      link("node_modules/words", "../vendor/words"),
      setKeys({ dependencies: { words: "file:vendor/words" } }),
      write("src/slug.js", slugFrom("words")),
    ],
  },
  {
    name: "the new module uses a newly installed package",
    project: "jest",
    fixes: "slug",
    edits: [
      write("node_modules/words/package.json", { name: "words", version: "2.0.0" }),
      write("node_modules/words/index.js", WORDS.replace("export const ", "exports.")),
      setKeys({ dependencies: { words: "^2.0.0" } }),
      write("package-lock.json", {
        name: "shop",
        lockfileVersion: 3,
        packages: { "node_modules/words": { version: "2.0.0" } },
      }),
      write(
        "src/slug.js",
        'const { words } = require("words");\n\nexports.slugify = (name) => words(name).join("-");\n',
      ),
    ],
  },
  {
    name: "the new module uses a newly installed package",
    project: "pytest-src",
    fixes: "slug",
    edits: [
      writeSitePackage(
        "words.py",
        'import re\n\n\ndef words(text):\n    return re.findall("[a-z0-9]+", text.lower())\n',
      ),
      replace("pyproject.toml", "[]", '["words"]'),
      write("src/shop/slug.py", 'from words import words\n\n\ndef slugify(name):\n    return "-".join(words(name))\n'),
    ],
  },
  {
    name: "the new module uses a new workspace package",
    project: "workspaces",
    fixes: "slug",
    edits: [
      write("packages/words/package.json", workspaceManifest("words")),
      write("packages/words/src/index.js", WORDS),
      write("packages/words/test/words.test.js", WORDS_TEST),
      linkWorkspace("words"),
      editJson("packages/shop/package.json", ({ dependencies }) =>
        Object.assign(dependencies, { "@shop/words": "1.0.0" }),
      ),
      write("packages/shop/src/slug.js", slugFrom("@shop/words")),
    ],
  },
  {
    name: "the new module uses a new subpath import",
    project: "node",
    fixes: "slug",
    edits: [
      setKeys({ imports: { "#words": "./src/words.js" } }),
      write("src/words.js", WORDS),
      write("src/slug.js", slugFrom("#words")),
    ],
  },
  {
    name: "moves a workspace's entry point",
    project: "workspaces",
    fixes: "thousands",
    edits: [
      move("packages/money/src/index.js", "packages/money/src/format.js"),
      write("packages/money/src/index.js", 'export * from "./format.js";\n'),
      setKeys({ version: "1.0.1", main: "src/format.js" }, "packages/money/package.json"),
    ],
  },
  {
    name: "adds an ignore rule for its own notes",
    project: "vitest",
    fixes: "discount",
    edits: [append(".gitignore", "notes/"), write("notes/todo.md", "- coupons\n")],
  },
  {
    name: "adds coverage to the test script",
    project: "jest",
    fixes: "thousands",
    edits: [setScripts({ test: "jest --coverage" }), append(".gitignore", "coverage/")],
  },
  {
    name: "adds a lint step to the test script",
    project: "node",
    fixes: "receipt",
    edits: [setScripts({ lint: "node --check src/index.js", test: "npm run lint && node --test" })],
  },
  {
    name: "adds a pretest that checks syntax",
    project: "vitest",
    edits: [setScripts({ pretest: "node --check src/cart.js" }), append(".gitignore", ".DS_Store")],
  },
  {
    name: "converts the settings to another format",
    project: "jest",
    fixes: "discount",
    edits: [
      move("jest.config.js", "jest.config.mjs"),
      replace("jest.config.mjs", "module.exports =", "export default"),
    ],
  },
  {
    name: "registers a marker and makes markers strict",
    project: "pytest",
    fixes: "discount",
    edits: [
      append("pyproject.toml", 'addopts = "--strict-markers"\nmarkers = ["pricing: about prices"]'),
      replace("tests/test_cart.py", "def test_bulk", "@pytest.mark.pricing\n$&"),
    ],
  },
];
