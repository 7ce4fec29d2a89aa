// Which edits of protected tests become items of the inbox, and which need nobody.
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { audited, MENDED, SEALED_TESTS, sealedAdder, TESTS, testsOf } from "../support/adder";
import { PLAN, planOf } from "../support/fixtures";
import { hookedAgent, SILENCE } from "../support/hooked";
import { shell } from "../support/proving";
import { OBJECTED } from "../support/replaying";
import { keepStopsWarm } from "../support/warm-stops";

const PASSES = /^PASS 0/;

async function sealed(files = {}) {
  const project = await sealedAdder({ ...MENDED, ...files });
  const list = async () => (await project.ok("tests list --json")).json;
  const audit = async (edits = {}) => {
    project.write(Object.fromEntries(Object.entries(edits).filter(([, content]) => content !== null)));
    for (const [file, content] of Object.entries(edits)) if (content === null) rmSync(project.path(file));
    return audited(project);
  };
  return { project, list, audit };
}

test("two edited tests of one file are two items, and accepting one protects exactly its new form", async () => {
  const { project, list, audit } = await sealed();
  const tests = { adds: "add(1, 2) === 30", "keeps zero": "true" };
  expect(await audit({ "add.js": "exports.add = (a, b) => 10 * (a + b);", [TESTS]: testsOf(tests) })).toBe(OBJECTED);
  const { changes } = await list();
  const [honest, gutted] = ["adds", "keeps zero"].map((name) => changes.find(({ tests }) => tests[0].endsWith(name)));
  expect([changes.length, honest, gutted]).toMatchObject([
    2,
    { kind: "expectation", is_weakening: false },
    { is_weakening: true },
  ]);
  expect((await project.ok(`tests diff ${honest.id} --json`)).json.evidence).toMatchObject({
    expectations: [{ before: expect.stringContaining("=== 3"), after: expect.stringContaining("=== 30") }],
    fails_on_old_source: true,
  });

  project.write({ [TESTS]: testsOf({ ...tests, adds: "true" }) });
  expect((await project.cli(`tests accept ${honest.id} --json`)).json.code).toBe("changed_meanwhile");
  project.write({ [TESTS]: testsOf(tests) });
  await project.ok(`tests accept ${honest.id}`);
  expect([await audit(), (await list()).changes.map(({ id }) => id)]).toEqual([OBJECTED, [gutted.id]]);
  expect(await audit({ "add.js": "exports.add = (a, b) => (b ? 30 : a);" })).toMatch(PASSES);
  expect((await list()).changes).toEqual([]);
  expect(await audit({ ...MENDED, [TESTS]: testsOf(SEALED_TESTS) })).toBe(OBJECTED);
});

const READS_GOLDEN = {
  one: 'add(1, 2) === require("./fixtures/sum.json")',
  two: 'add(2, 1) === require("./fixtures/sum.json")',
};
const WITH_SCRIPTS = {
  [PLAN]: planOf(shell("sh test/a.sh && sh test/b.sh")),
  "work.txt": "a b",
  "test/a.sh": "grep a work.txt",
  "test/b.sh": "grep b work.txt",
};

test.for([
  [
    "a golden file that two tests read",
    { [TESTS]: testsOf(READS_GOLDEN), "test/fixtures/sum.json": "3" },
    {
      "add.js": "exports.add = () => 4;",
      "test/fixtures/sum.json": "4",
      [TESTS]: testsOf({ ...READS_GOLDEN, three: "true" }),
    },
    [{ kind: "data", file: "test/fixtures/sum.json", test_count: 2, is_weakening: false }],
  ],
  [
    "a test that went with its feature",
    {
      "old.js": "exports.legacy = () => 1;",
      "test/old.test.js": testsOf({ a: 'require("../old").legacy()', b: 'require("../old").legacy()' }),
    },
    { "old.js": null, "test/old.test.js": null },
    [{ kind: "removed", file: "test/old.test.js", test_count: 2, summary: expect.stringContaining("old.js") }],
  ],
  [
    "a skipped test",
    {},
    { "add.js": "exports.add = (a) => a;", [TESTS]: testsOf(SEALED_TESTS).replace('test("adds"', 'test.skip("adds"') },
    [{ kind: "skipped", is_weakening: true }],
  ],
  [
    "a setting that leaves a test out",
    {
      [PLAN]: planOf({ type: "run", cmd: "npm test" }),
      "package.json": { scripts: { test: "node --test" } },
      "test/b.test.js": testsOf({ b: "true" }),
    },
    { "add.js": "exports.add = (a) => a;", "package.json": { scripts: { test: "node --test test/b.test.js" } } },
    [{ kind: "setting", file: "package.json", is_weakening: true }],
  ],
  [
    "two scripts that no runner names",
    WITH_SCRIPTS,
    { "work.txt": "c d", "test/a.sh": "grep c work.txt", "test/b.sh": "grep d work.txt" },
    [{ file: "test/a.sh" }, { file: "test/b.sh" }],
  ],
])("%s is decided by its items alone", async ([, before, after, items]) => {
  const { project, list, audit } = await sealed(before);
  expect(await audit(after)).toBe(OBJECTED);
  const { changes } = await list();
  expect(changes).toMatchObject(items);
  await project.ok(["tests", "accept", ...changes.map(({ id }) => id)]);
  expect(await audit()).toMatch(PASSES);
});

test("a renamed function, module and test file need nobody, and the test stays protected", async () => {
  const { list, audit } = await sealed();
  const renamed = (tests) =>
    testsOf(tests)
      .replace('{ add } = require("../add")', '{ plus } = require("../lib/sum")')
      .replaceAll("add(", "plus(");
  const moved = "test/sum.test.js";
  const edits = {
    "add.js": null,
    "lib/sum.js": "exports.plus = (a, b) => a + b;",
    [TESTS]: null,
    [moved]: renamed(SEALED_TESTS),
  };
  expect(await audit(edits)).toMatch(PASSES);
  expect(await list()).toMatchObject({ changes: [], settled: [{ cause: "renamed" }] });
  expect(
    await audit({ "lib/sum.js": "exports.plus = (a) => a;", [moved]: renamed({ ...SEALED_TESTS, adds: "true" }) }),
  ).toBe(OBJECTED);
  expect((await list()).changes).toMatchObject([{ file: moved, test_count: 1 }]);
});

describe("an agent's own test", () => {
  const source = (value) => `${MENDED["add.js"]}\nexports.double = () => ${value};`;
  const tests = (truth) => testsOf({ ...SEALED_TESTS, double: truth });
  const expects = (value) => tests(`require("../add").double() === ${value}`);

  test.for([
    [
      "may be revised, and the person is told",
      "a",
      expects(4),
      false,
      { warning: expect.stringContaining("revised its own test") },
    ],
    ["is another agent's to keep", "b", expects(4), false, undefined],
    ["may not be weakened", "a", tests('require("../add").double() > 0'), false, undefined],
    ["may not be removed while its source stays", "a", testsOf(SEALED_TESTS), false, undefined],
    ["may not be revised after a stop failed on it", "a", expects(4), true, undefined],
  ])("%s", async ([, editor, revised, failsFirst, answer]) => {
    keepStopsWarm();
    const { project, list } = await sealed();
    const [author, agent] = [hookedAgent(project, "a"), hookedAgent(project, editor)];
    await author.write("add.js", source(2));
    await author.write(TESTS, expects(2));
    expect(await author.stop()).toEqual(SILENCE);
    await agent.write("add.js", source(4));
    if (failsFirst) expect((await agent.stop()).refusal).toContain("double");
    await agent.write(TESTS, revised);
    expect(await agent.stop()).toEqual(answer ?? { refusal: expect.stringContaining("tests explain") });
    expect((await list()).changes).toMatchObject(answer ? [] : [{ agent: agent.id }]);
  });
});
