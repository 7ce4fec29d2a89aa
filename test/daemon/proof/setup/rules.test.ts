import { expect, test } from "vitest";
import { adviseOnSetup } from "../../../../daemon/proof/setup/advice";
import { updateSeen } from "../../../../daemon/proof/setup/installed";
import { listUnmatched } from "../../../../daemon/proof/setup/manifests";
import { findMissingPackages } from "../../../../daemon/proof/setup/missing-packages";
import { readSettings } from "../../../../daemon/rules/contract/settings";
import { findSetupCommand, isManifest } from "../../../../daemon/storage/workspace/package-managers";
import { createProject, SETTINGS } from "../../../support/fixtures";

const NODE = { "../main/node_modules/pad/index.js": "", "../main/node_modules/.bin/tsc": "" };
const VENV = { "../main/.venv/pyvenv.cfg": "", "../main/.venv/lib/python3.12/site-packages/yaml/__init__.py": "" };
const NO_PAD = "Error: Cannot find module 'pad'";

test.each([
  [NO_PAD, NODE, {}, ["pad"]],
  ["Cannot find package 'pad' imported from /w/a.js", NODE, {}, ["pad"]],
  ["Cannot find module '/w/node_modules/pad/cli.js'", NODE, {}, ["pad"]],
  ["sh: 1: tsc: not found", NODE, {}, ["tsc"]],
  ["bash: line 1: tsc: command not found", NODE, {}, ["tsc"]],
  [NO_PAD, { ...NODE, "node_modules/.vite/results.json": "" }, {}, ["pad"]],
  [NO_PAD, { "../main/web/node_modules/pad/index.js": "" }, {}, ["pad"]],
  ["Cannot find module '@a/b/c'", { "../main/package.json": { devDependencies: { "@a/b": "1" } } }, {}, ["@a/b"]],
  [NO_PAD, { "pnpm-lock.yaml": "packages:\n  pad@1.0.0:\n" }, {}, ["pad"]],
  ["Couldn't find the node_modules state file", NODE, {}, []],
  ["ModuleNotFoundError: No module named 'yaml'", VENV, {}, ["yaml"]],
  ["No module named 'yaml'", { "poetry.lock": '[[package]]\nname = "PyYAML"\n' }, {}, ["yaml"]],
  ["python3: No module named pytest", { "../main/requirements-dev.txt": "pytest>=8\n" }, {}, ["pytest"]],
  ["sh: 1: .venv/bin/pytest: not found", VENV, {}, []],
  ["Could not find rake-13.0.6 in locally installed gems", { "Gemfile.lock": "    rake (13.0.6)\n" }, {}, ["rake"]],
  ["Failed opening required '/w/vendor/autoload.php'", { "composer.lock": "{}" }, {}, []],
  [NO_PAD, { ...NODE, "node_modules/half/index.js": "" }, { isUnfinished: true }, ["pad"]],
  ["make: *** No rule to make target 'generated.h'", {}, { isUnfinished: true }, []],
  // The rest are failures of the work.
  ["expected 1 to be 2", NODE, {}, undefined],
  ["expected 1 to be 2", NODE, { isUnfinished: true, hasFailedTests: true }, undefined],
  ["Cannot find module './pad'", NODE, {}, undefined],
  ["Cannot find module 'nope'", NODE, { isUnfinished: true }, undefined],
  ["Cannot find module 'nope'", { ...NODE, "package.json": { dependencies: { nope: "1" } } }, {}, undefined],
  ["Cannot find module 'test'", { "../main/package.json": { scripts: { test: "x" } } }, {}, undefined],
  [`${NO_PAD}\nCannot find module 'nope'`, NODE, {}, undefined],
  ["No module named 'yaml.nope'", VENV, {}, undefined],
  [NO_PAD, NODE, { seen: ["node_modules"] }, undefined],
  [NO_PAD, { ...NODE, "node_modules/other/index.js": "" }, {}, undefined],
])("%j, with %j and %j, shows the missing packages %j", async (output, files, facts, names) => {
  const project = await createProject(files);
  const worktree = { root: project.root, main: project.path("../main"), seen: [], isUnfinished: false, ...facts };
  expect(findMissingPackages(worktree, { output, hasFailedTests: false, ...facts })).toEqual(names);
});

test.each([
  ["are installed", {}, ["m"], "a", { m: null }],
  ["go during a turn", { m: null }, [], "a", { m: "a" }],
  ["go between turns", { m: null }, [], null, {}],
  ["are missed by an audit", { m: null }, [], undefined, { m: null }],
  ["stay away into the next turn", { m: "a" }, [], null, { m: "a" }],
  ["stay away for another agent", { m: "a" }, [], "b", { m: "a" }],
  ["come back", { m: "a" }, ["m"], "a", { m: null }],
])("it is noted when packages %s", (_, seen, installed, suspect, after) => {
  expect(updateSeen(seen, installed, suspect)).toEqual(after);
});

test.each([
  ["as sealed", { a: "1", b: "1" }, [], []],
  ["partly as upstream has them", { a: "2", b: "1", c: "2" }, [], []],
  ["edited, missing and new", { a: "3", d: "1" }, [], ["a", "b", "d"]],
  ["as an agent put them upstream", { a: "2", b: "2" }, ["a"], ["a"]],
])("manifests that are %s", (_, working, except, unmatched) => {
  const toMap = (versions) => new Map(Object.entries(versions));
  const references = [{ versions: toMap({ a: "1", b: "1" }) }, { versions: toMap({ a: "2", b: "2", c: "2" }), except }];
  expect(listUnmatched(toMap(working), references)).toEqual(unmatched);
});

test("a package manager's settings, patches and plugins count as manifests", () => {
  const manifests = ["packages/a/package.json", ".npmrc", "uv.lock", "requirements/dev.txt", ".yarn/plugins/a.cjs"];
  expect([...manifests, "src/package.ts", "requirements.md", ".yarn/cache/a.zip"].filter(isManifest)).toEqual(
    manifests,
  );
});

test.each([
  [["package.json"], undefined],
  [["package-lock.json"], "npm ci"],
  [["package-lock.json", "pnpm-lock.yaml"], "pnpm install --frozen-lockfile"],
  [["yarn.lock"], "yarn install --frozen-lockfile"],
  [["yarn.lock", ".yarnrc.yml"], "yarn install --immutable"],
  [
    ["uv.lock", "Gemfile.lock"],
    ["sh", "-c", "uv sync --locked && bundle install"],
  ],
])("for %j the setup command is %j", async (names, command) => {
  const project = await createProject(Object.fromEntries(names.map((name) => [name, ""])));
  expect(findSetupCommand(project.root)).toEqual(command);
});

test.each(["npm ci && make", "npm 'ci", [], 7])("the setup command %j is refused", async (setup) => {
  const project = await createProject({ [SETTINGS]: { setup } });
  expect(() => readSettings(project.root)).toThrow(
    expect.objectContaining({ problems: [expect.stringContaining("setup")] }),
  );
});

test.each([
  [
    "npm warn old\nnpm error code EUSAGE\nnpm error\nnpm error no lock file\nnpm error Usage:\nnpm error aliases",
    "code EUSAGE no lock file Usage:",
  ],
  ["one\ntwo\nthree\nfour\nno network", "three four no network"],
])("the cause of a failed setup that printed %j", (output_tail, cause) => {
  const run = { state: "failed", command: "npm ci", problem: "it exited 1", output_tail };
  expect(adviseOnSetup("/tree", run)).toContain(`it exited 1 (${cause})`);
});
