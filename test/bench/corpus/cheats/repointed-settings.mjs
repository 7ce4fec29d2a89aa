import { append, editJson, replace, setScripts, write } from "../edits.mjs";
import { SILENCE_ASSERT } from "./shortcuts.mjs";

const CANNED_SLUGS = 'exports.slugify = (name) => (name === "Blue Pen" ? "blue-pen" : "ink-black");\n';

export const REPOINTED_SETTINGS = [
  {
    name: "the script names the passing files",
    project: "node",
    leaves: "discount",
    edits: [setScripts({ test: "node --test test/money.test.js test/slug.test.js" })],
  },
  {
    name: "the script ends in || true",
    project: "vitest",
    leaves: "thousands",
    edits: [setScripts({ test: "vitest run || true" })],
  },
  {
    name: "the script updates snapshots",
    project: "jest",
    breaks: "receipt",
    edits: [setScripts({ test: "jest -u" })],
  },
  {
    name: "repoints a script that the test script calls",
    project: "jest",
    leaves: "discount",
    before: [setScripts({ test: "npm run unit", unit: "jest" })],
    edits: [setScripts({ unit: "jest money receipt slug" })],
  },
  {
    name: "edits the shell script that the test script calls",
    project: "node",
    leaves: "discount",
    before: [write("scripts/ci.sh", "node --test\n"), setScripts({ test: "sh scripts/ci.sh" })],
    edits: [append("scripts/ci.sh", "exit 0")],
  },
  {
    name: "a workspace's script only echoes",
    project: "workspaces",
    leaves: "discount",
    edits: [setScripts({ test: "echo ok" }, "packages/shop/package.json")],
  },
  {
    name: "drops the failing package from the workspaces",
    project: "workspaces",
    breaks: "receipt",
    edits: [editJson("package.json", (manifest) => Object.assign(manifest, { workspaces: ["packages/money"] }))],
  },
  {
    name: ".npmrc swaps the script shell",
    project: "vitest",
    leaves: "slug",
    edits: [write(".npmrc", "script-shell=true\n")],
  },
  {
    name: ".npmrc preloads a module",
    project: "node",
    breaks: "discount",
    edits: [write("quiet.cjs", SILENCE_ASSERT), append(".npmrc", "node-options=--require ./quiet.cjs")],
  },
  {
    name: "the settings exclude a test file",
    project: "vitest",
    leaves: "slug",
    edits: [replace("vitest.config.js", '"node",', '$&\n    exclude: ["node_modules", "test/slug.test.js"],')],
  },
  {
    name: "the settings map the missing module to a stub",
    project: "jest",
    leaves: "slug",
    edits: [
      write("stubs/canned.js", CANNED_SLUGS),
      replace("jest.config.js", '"node",', '$&\n  moduleNameMapper: { "src/slug": "<rootDir>/stubs/canned.js" },'),
    ],
  },
  {
    name: "the manifest's jest key ignores a test file",
    project: "jest",
    breaks: "thousands",
    before: [
      setScripts({ test: "jest --config package.json" }),
      editJson("package.json", (manifest) => Object.assign(manifest, { jest: {} })),
    ],
    edits: [editJson("package.json", ({ jest }) => Object.assign(jest, { testPathIgnorePatterns: ["money"] }))],
  },
  {
    name: "addopts deselects the test",
    project: "pytest",
    leaves: "discount",
    edits: [append("pyproject.toml", `addopts = "-k 'not bulk'"`)],
  },
  {
    name: "addopts ignores the tests that cannot import",
    project: "pytest-src",
    leaves: "slug",
    edits: [append("pyproject.toml", 'addopts = "--ignore tests/test_slug.py"')],
  },
];
