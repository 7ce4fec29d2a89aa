import fs, { symlinkSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isComplete } from "../../../../daemon/rules/reads/record";
import { REPOSITORY } from "../../../support/project.mjs";
import { accessesOf, workspace } from "./support";

const HEAD = `import fs from "node:fs"; import { createRequire } from "node:module"; import { test } from "node:test";
  const require = createRequire(import.meta.url);`;
const toTest = (...steps) =>
  `${HEAD} test("t", async () => { ${steps.map((step) => `try { ${step}; } catch {}`).join("\n")} });`;
const ESBUILD = JSON.stringify(join(REPOSITORY, "node_modules/esbuild"));

test("each way to depend on a file is recorded", () => {
  const ways = [
    ['await import("./optional.mjs")', "sought optional.mjs"],
    ['import.meta.resolve("./named.mjs")', "sought named.mjs"],
    ['require.resolve("./gone")', "sought gone/index.js"],
    ['require.resolve("./there")', "sought there.js"],
    ['require("sibling/extra")', "sought packages/sibling/extra.js"],
    ['await import("sibling")', "read packages/sibling/lib/main.js", "read packages/sibling/package.json"],
    ['await import("./data.json", { with: { type: "json" } })', "read data.json"],
    ['await import("./link.mjs")', "read link.mjs", "read middle.mjs", "read real.mjs"],
    ['fs.readdirSync("one", { recursive: true })', "listed one/deep"],
    ['await fs.promises.readdir("two", { recursive: true })', "listed two/deep"],
    ['fs.opendirSync("three", { recursive: true }).closeSync()', "listed three/deep"],
    ['fs.cpSync("four", "copy", { recursive: true })', "listed four/deep", "read four/deep/file"],
    ['fs.realpathSync.native("current/deep")', "read current", "sought one/deep"],
    ['await fs.createReadStream("stream.txt").toArray()', "read stream.txt"],
    ...(fs.globSync ? [['fs.globSync(["five/**/f*", "six/file"])', "listed five/deep", "read six/file"]] : []),
  ];
  const empty = ["there.js", "real.mjs", "stream.txt", "unread.js", "packages/sibling/lib/main.js"];
  const trees = ["one", "two", "three", "four", "five", "six"].map((name) => `${name}/deep/file`);
  const { root, run } = workspace({
    ...Object.fromEntries([...empty, ...trees].map((file) => [file, ""])),
    "data.json": {},
    "packages/sibling/package.json": { main: "lib/main.js" },
    "a.test.mjs": toTest(...ways.map(([step]) => step)),
    "b.test.mjs": toTest(),
  });
  const links = {
    "link.mjs": "middle.mjs",
    "middle.mjs": "real.mjs",
    current: "one",
    "node_modules/sibling": "../packages/sibling",
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  const { code, output, record } = run("node --pending-deprecation --throw-deprecation --test");
  expect(code, output).toBe(0);
  const found = accessesOf(record, "a.test.mjs");
  expect(ways.flatMap(([, ...expected]) => expected).filter((each) => !found.includes(each))).toEqual([]);
  expect(accessesOf(record, "b.test.mjs")).toEqual(["read b.test.mjs"]);
  expect(isComplete(record)).toBe(true);
});

test("what reads natively counts as started, and a transform does not", () => {
  const ways = {
    addon: [
      `new (require(${JSON.stringify(join(REPOSITORY, "node_modules/better-sqlite3"))}))(":memory:")`,
      "better_sqlite3.node",
    ],
    builtin: isBuiltin("node:sqlite")
      ? ['await import("node:sqlite")', "sqlite"]
      : ['await import("node:wasi")', "wasi"],
    thread: ['new (require("worker_threads").Worker)("", { eval: true })', "Worker"],
    bundle: [`await require(${ESBUILD}).build({ entryPoints: ["x.js"], write: false })`, "esbuild"],
    sync: [`require(${ESBUILD}).buildSync({ entryPoints: ["x.js"], write: false })`, "esbuild"],
    transform: [`await require(${ESBUILD}).transform(""); require(${ESBUILD}).transformSync("")`],
  };
  const files = Object.entries(ways).map(([name, [step]]) => [`${name}.test.mjs`, toTest(step)]);
  const { code, output, record } = workspace({ "x.js": "", ...Object.fromEntries(files) }).run("node --test");
  expect(code, output).toBe(0);
  for (const [name, [, ...programs]] of Object.entries(ways)) {
    const started = accessesOf(record, `${name}.test.mjs`).filter((each) => each.startsWith("started "));
    expect([...new Set(started)], name).toEqual(programs.map((program) => `started ${program}`));
  }
});

test("what the runner's reporter reads counts for every test, and what a linter or the coverage reads for none", () => {
  const { root, run } = workspace({
    "node_modules/lint/main.js": '#!/usr/bin/env node\nrequire("fs").readFileSync("used.js");',
    "reporter.cjs":
      'require("fs").readFileSync("both.txt"); module.exports = async function* (all) { for await (const _ of all); };',
    "both.txt": "",
    "used.js": "",
    "a.test.mjs": toTest('fs.readFileSync("both.txt"); require("./used.js")'),
    "b.test.mjs": toTest(),
    Makefile:
      "test:\n\tnode tools/.bin/eslint\n\tnode --test --experimental-test-coverage --test-reporter=./reporter.cjs *.test.mjs\n",
  });
  fs.mkdirSync(join(root, "tools/.bin"), { recursive: true });
  symlinkSync(join(root, "node_modules/lint/main.js"), join(root, "tools/.bin/eslint"));
  const { code, output, record } = run("make test");
  expect(code, output).toBe(0);
  expect(accessesOf(record, "b.test.mjs")).toEqual(expect.arrayContaining(["read both.txt", "read Makefile"]));
  expect(accessesOf(record, "b.test.mjs")).not.toContain("read used.js");
  expect(record.byReader.get("-").read).toContain(join(root, "used.js"));
  expect(record.patterns).toContain(join(root, "*.test.mjs"));
  expect(isComplete(record)).toBe(true);
});

test("the record of a project inside a node_modules is incomplete", () => {
  const { code, record } = workspace({ "a.test.mjs": toTest() }, "node_modules/work").run("node --test a.test.mjs");
  expect([code, record.coversCommand]).toEqual([0, false]);
});
