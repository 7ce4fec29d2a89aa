// The stop decision with real hooks and a real runner: an agent answers for what it did, and for nothing else.
import { beforeEach, expect, test } from "vitest";
import { ADDER, BROKEN, GUTTED, MENDED, SEALED_TESTS, sealedAdder, TESTS, testsOf } from "../support/adder";
import { createProject, PLAN, planOf } from "../support/fixtures";
import { hookedAgent, OUR_CLI, SILENCE } from "../support/hooked";
import { shell, verdict } from "../support/proving";
import { keepStopsWarm } from "../support/warm-stops";

beforeEach(keepStopsWarm);

const refusalWith = (text) => ({ refusal: expect.stringContaining(text) });
const warningWith = (text) => ({ warning: expect.stringContaining(text) });
const OTHER = "test/other.test.js";
const otherTests = (value) => testsOf({ other: `require("../other") === ${value}` });
const WITH_OTHER = { "other.js": "module.exports = 1;", [OTHER]: otherTests(1) };
const TIMES_TEN = {
  "add.js": "exports.add = (a, b) => (b ? 10 * (a + b) : a);",
  [TESTS]: testsOf({ ...SEALED_TESTS, adds: "add(1, 2) === 30" }),
};

async function sealed(files) {
  const project = await sealedAdder({ ...MENDED, ...WITH_OTHER, ...files });
  const inbox = async () => (await project.ok("tests list --json")).json;
  return { project, inbox, a: hookedAgent(project, "a"), b: hookedAgent(project, "b") };
}

async function writeAll(agent, files) {
  for (const [file, content] of Object.entries(files)) await agent.write(file, content);
}

test("one agent's break never blocks another, and still binds its author in a later turn", async () => {
  const { project, a, b } = await sealed({});
  await writeAll(a, BROKEN);
  expect(await a.stop()).toEqual(refusalWith(`your changes fail plan default: ${TESTS}: adds`));
  await a.shell(`${OUR_CLI} plan block --reason stuck`);
  expect(await a.stop()).toEqual(warningWith("stuck"));

  // Its change reaches the failing test, so only a run without it can clear it.
  await b.write("add.js", `${BROKEN["add.js"]}\n\n\nexports.more = 1;`);
  expect(await b.stop()).toEqual(warningWith(`${TESTS}: adds failed after a change of agent claude-a`));
  await b.write("other.js", "module.exports = 2;");
  expect((await b.stop()).refusal).toMatch(
    /fail plan default: test\/other.test.js: other\..*Not yours to mend: test\/add/s,
  );
  await b.write("other.js", WITH_OTHER["other.js"]);
  await b.stop();

  await a.write("README.md");
  expect(await a.stop()).toEqual(refusalWith(`your changes fail plan default: ${TESTS}: adds`));
  expect(await verdict(project.client())).toMatch(/^FAIL 1 check_failed/);
});

test("a test change sends its author back once and nobody else, and a rejection until it is put back", async () => {
  const { project, inbox, a, b } = await sealed({});
  await writeAll(a, TIMES_TEN);
  expect(await a.stop()).toEqual(refusalWith("tests explain"));
  expect(await a.stop()).toEqual(warningWith("1 test change for you to decide"));
  expect((await b.start()).context).toContain("will not hold you up");
  await b.write("README.md");
  expect(await b.stop()).toEqual(warningWith(`${TESTS} (agent claude-a)`));

  const [{ id, agent }] = (await inbox()).changes;
  expect(agent).toBe("claude-a");
  await project.ok(`tests reject ${id}`);
  await a.prompt("anything else?");
  expect([await a.stop(), await a.stop()]).toEqual([refusalWith("has rejected"), refusalWith("has rejected")]);
  await writeAll(a, { ...MENDED, [TESTS]: ADDER[TESTS] });
  expect([await a.stop(), (await inbox()).changes]).toEqual([SILENCE, []]);
});

test("a break that an edited test hid stays its author's, whoever puts the test back", async () => {
  const { project, a, b } = await sealed({});
  await writeAll(a, TIMES_TEN);
  await a.stop();
  await a.stop();
  await project.cli("audit");
  await b.write(TESTS, ADDER[TESTS]);
  expect(await b.stop()).toEqual(warningWith(`${TESTS}: adds failed after a change of agent claude-a`));
  await b.write("README.md");
  expect(await b.stop()).toEqual(warningWith("claude-a"));
  await a.write("README.md", "more");
  expect(await a.stop()).toEqual(refusalWith(`your changes fail plan default: ${TESTS}: adds`));
  expect((await project.ok("tests list --json")).json.flaky).toEqual([]);
});

test("somebody else's red linter hides no break, and blames no work that rests on theirs", async () => {
  const lint = `for (const file of ["add.js", "other.js"])
    if (require("fs").readFileSync(file, "utf8").includes("var ")) { console.log(file); process.exitCode = 1; }`;
  const plan = planOf(shell("node lint.js && node --test test/"));
  const { project, a, b } = await sealed({ "lint.js": lint, [PLAN]: plan });
  const c = hookedAgent(project, "c");
  await c.write("other.js", "var one = 1; module.exports = 1; global.zero = 0;");
  await c.shell(`${OUR_CLI} plan block --reason stuck`);
  await c.stop();
  await a.write("add.js", 'require("./other"); exports.add = (a, b) => a + b + global.zero;');
  expect(await a.stop()).toEqual(warningWith("failed after a change of agent claude-c"));
  await a.write("add.js", MENDED["add.js"]);
  await a.stop();
  await writeAll(b, BROKEN);
  expect(await b.stop()).toEqual(refusalWith(`your changes fail plan default: ${TESTS}: adds`));
});

test("a test change is found, and a new test protected, while somebody else's break keeps the plan red", async () => {
  const { project, inbox, a } = await sealed({});
  project.write({ "other.js": "module.exports = 0;" });
  const added = "test/new.test.js";
  await writeAll(a, { ...TIMES_TEN, [added]: testsOf({ big: "add(5, 5) === 100" }) });
  expect(await a.stop()).toEqual(refusalWith("tests explain"));
  await project.ok(`tests accept ${(await inbox()).changes[0].id}`);
  project.write({
    ...WITH_OTHER,
    "add.js": "exports.add = (a, b) => (b ? 30 : a);",
    [added]: testsOf({ big: "true" }),
  });
  await project.cli("audit");
  expect((await inbox()).changes).toMatchObject([{ file: added, agent: null, is_weakening: true }]);
});

test("a red test binds the agent whose changes reach it, and no explanation excuses editing it", async () => {
  const { a, b } = await sealed(BROKEN);
  await a.write("README.md");
  expect(await a.stop()).toEqual(warningWith("red since the seal"));
  await a.write("add.js", `${BROKEN["add.js"]} // a try`);
  expect([await a.stop(), await a.stop()]).toEqual([refusalWith("still red"), refusalWith("still red")]);
  await b.prompt("something else");
  expect([await a.stop(), await a.stop()]).toEqual([refusalWith("Other agents are at work"), warningWith("red since")]);

  await writeAll(a, GUTTED);
  await a.stop();
  await a.shell(`${OUR_CLI} tests explain --reason "it was wrong"`);
  expect(await a.stop()).toEqual(refusalWith("no explanation helps"));
});

test("a check that names no tests is put down to the agent without whose changes it passes", async () => {
  const project = await createProject({
    "a.txt": "ok",
    "b.txt": "ok",
    [PLAN]: planOf(shell("! grep bad a.txt"), shell("! grep bad b.txt")),
  });
  await project.ok("plan verify");
  const a = hookedAgent(project, "a");
  project.write({ "b.txt": "bad" });
  await a.write("a.txt", "fine");
  expect(await a.stop()).toEqual(warningWith("no known change by an agent"));
  await a.write("a.txt", "bad");
  expect(await a.stop()).toEqual(refusalWith("your changes fail"));
});

test("a flake blames nobody, is never served from a cache or taken for an edited test, and is counted", async () => {
  const project = await createProject();
  // It fails on the runs that the file lists.
  const flake = `(() => { const fs = require("fs"), f = "${project.base}/runs", [next, ...rest] = fs.readFileSync(f, "utf8"); fs.writeFileSync(f, rest.join("")); return next !== "x"; })()`;
  const tests = { ...SEALED_TESTS, flake };
  project.write({ ...ADDER, ...MENDED, [TESTS]: testsOf(tests), "../runs": "" });
  await project.ok("plan verify");
  const a = hookedAgent(project, "a");
  const stopAfter = async (runs, files) => {
    project.write({ "../runs": runs });
    await writeAll(a, files);
    return a.stop();
  };
  expect(await stopAfter("x", { "add.js": `${MENDED["add.js"]} // one` })).toEqual(SILENCE);
  expect(await stopAfter("xx", { "add.js": `${MENDED["add.js"]} // two` })).toEqual(refusalWith("flake"));
  expect(await stopAfter("", {})).toEqual(SILENCE);
  expect(await stopAfter(".x", { [TESTS]: testsOf({ ...tests, more: "true" }) })).toEqual(SILENCE);
  expect((await project.ok("tests list --json")).json).toMatchObject({
    changes: [],
    flaky: [{ file: TESTS, name: "flake", count: 3 }],
  });
});
