// What a stop runs, with real hooks and a real runner. Each test file notes its start beside the project.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { createProject, PLAN, planOf } from "../support/fixtures";
import { hookedAgent, SILENCE } from "../support/hooked";
import { requireProgram } from "../support/programs";
import { verdict } from "../support/proving";
import { keepStopsWarm } from "../support/warm-stops";

beforeEach(keepStopsWarm);

const refusalWith = (text) => ({ refusal: expect.stringContaining(text) });
const DUE = "UNKNOWN 3 not_audited";

function testFile(name, truth, more = "") {
  return `const { test } = require("node:test"), assert = require("assert"), fs = require("fs");
fs.appendFileSync(process.env.RAN, "${name}\\n");
test("${name}", () => assert(${truth}));${more}`;
}

const FILES = {
  ".gitignore": "built.txt\nnode_modules\n",
  "package.json": { scripts: { test: "node --test" } },
  "a.js": "module.exports = 1;",
  "b.js": "module.exports = 2;",
  "test/a.test.js": testFile("a", 'require("../a") === 1'),
  "test/b.test.js": testFile("b", 'require("../b") === 2'),
  [PLAN]: planOf({ type: "run", cmd: "npm test" }),
};

async function sealed(files = {}) {
  const project = await createProject({ ...FILES, ...files });
  const log = project.path("../ran");
  project.env.RAN = log;
  /** Gives the test files that have started since the last call. */
  const ran = () => {
    const names = readFileSync(log, { encoding: "utf8", flag: "a+" }).split("\n").filter(Boolean);
    rmSync(log);
    return names.sort().join(" ");
  };
  // The seal's copy has another path here, as it has in the .pth file of an editable install.
  project.write({ "node_modules/.package-lock.json": { from: project.path("a.js") } });
  project.commitAll();
  await project.ok("plan verify");
  ran();
  return { project, ran, agent: hookedAgent(project, "a") };
}

test("from the seal on, a stop runs what its changes reach, and only a whole run is a proof", async () => {
  const report = 'fs.existsSync("built.txt") || fs.writeFileSync("built.txt", "");';
  const { project, ran, agent } = await sealed({ "test/b.test.js": FILES["test/b.test.js"] + report });
  const stop = async () => [await agent.stop(), ran(), await verdict(project.client())];
  await agent.write("README.md");
  expect(await stop()).toEqual([SILENCE, "", DUE]);
  expect((await project.cli("status")).stdout).toContain("1 checks, by a selection");

  await agent.write("a.js", "module.exports = 0;");
  expect(await stop()).toEqual([refusalWith("test/a.test.js: a"), "a a", expect.stringMatching(/^FAIL 1/)]);
  await agent.write("a.js", "module.exports = 1; // mended");
  expect(await stop()).toEqual([SILENCE, "a", DUE]);

  // A new test is protected from this stop on.
  await agent.write("test/c.test.js", testFile("c", "true"));
  expect(await stop()).toEqual([SILENCE, "c", DUE]);
  await agent.shell("rm test/c.test.js test/b.test.js");
  await agent.write("b.js", "module.exports = 0;");
  expect(await agent.stop()).toEqual(refusalWith("test/b.test.js"));
  ran();

  await agent.shell("git checkout -- b.js test");
  await agent.write("test/c.test.js", testFile("c", "true"));
  await agent.write("package.json", { ...FILES["package.json"], description: "read by every test" });
  expect(await stop()).toEqual([SILENCE, "a b c", "PASS 0"]);
});

test("an edited test is replayed again only when the changes reach it", async () => {
  const { project, ran, agent } = await sealed();
  await agent.write("test/a.test.js", testFile("a", 'require("../a") === 1', 'test("more", () => {});'));
  expect([await agent.stop(), ran()]).toEqual([SILENCE, "a a"]);
  const copies = `${project.env.PLAN_AUDITOR_HOME}-copies`;
  rmSync(copies, { recursive: true });
  await agent.write("b.js", "module.exports = 1 + 1;");
  expect([await agent.stop(), ran(), existsSync(copies)]).toEqual([SILENCE, "b", false]);

  await agent.write("test/c.test.js", testFile("c", "true"));
  expect([await agent.stop(), ran()]).toEqual([SILENCE, "c"]);
  await agent.write("test/d.test.js", testFile("d", "true"));
  expect([await agent.stop(), ran()]).toEqual([SILENCE, "d"]);

  await agent.write("a.js", "module.exports = 5;");
  await agent.write("test/a.test.js", testFile("a", 'require("../a") === 5', 'test("more", () => {});'));
  expect(await agent.stop()).toEqual(refusalWith("passes only with your edited tests"));
  expect(ran()).not.toContain("b");
});

test("what an earlier check builds into an ignored file reaches the tests that read it", async () => {
  const build = { type: "run", argv: ["cp", "source.txt", "built.txt"] };
  const { project, ran, agent } = await sealed({
    "source.txt": "good",
    "test/c.test.js": testFile("c", 'fs.readFileSync("built.txt", "utf8") === "good"'),
    [PLAN]: planOf(build, { type: "run", cmd: "npm test" }),
  });
  await project.ok("audit");
  ran();
  await agent.write("README.md");
  expect([await agent.stop(), ran()]).toEqual([SILENCE, ""]);
  await agent.write("source.txt", "bad");
  expect([await agent.stop(), ran()]).toEqual([refusalWith("test/c.test.js"), "c c"]);
});

test("the work of one agent is selected without another's unfinished changes", async () => {
  const { project, ran, agent } = await sealed();
  await hookedAgent(project, "b").write("b.js", "half an edit");
  await agent.write("a.js", "module.exports = 2 - 1;");
  expect([(await agent.stop()).warning, ran()]).toEqual([expect.stringContaining("without the other agents'"), "a"]);
});

test("a last run that was tampered with counts as none", async () => {
  const { project, ran, agent } = await sealed();
  const folder = join(project.client().workspace.stateDir, "last-runs");
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), "\0", { flag: "a" });
  await agent.write("README.md");
  expect([await agent.stop(), ran(), await verdict(project.client())]).toEqual([SILENCE, "a b", "PASS 0"]);
});

test("a test that needs the one before it in its process blocks nobody", async (context) => {
  requireProgram(context, ["python3", "-m", "pytest", "--version"]);
  const project = await createProject({
    "value.py": "VALUE = 1\n",
    "test_a.py": "import os\ndef test_prepares():\n    os.environ['READY'] = '1'\n",
    "test_b.py": "import os, value\ndef test_needs():\n    assert os.environ['READY'] and value.VALUE == 1\n",
    [PLAN]: planOf({ type: "pytest" }),
  });
  project.commitAll();
  await project.ok("plan verify");
  const agent = hookedAgent(project, "a");
  await agent.write("value.py", "VALUE = 2 - 1\n");
  expect([await agent.stop(), await verdict(project.client())]).toEqual([SILENCE, "PASS 0"]);
});

test("after a long suite in one process, a replay runs only the edited file, and proves nothing", async (context) => {
  requireProgram(context, ["python3", "-m", "pytest", "--version"]);
  const project = await createProject({
    "test_a.py": "def test_a():\n    assert 1\n",
    "test_b.py":
      "import os, time\ndef test_b():\n    print(file=open('../ran', 'a'))\n    time.sleep(int(os.environ['LONG']))\n",
    [PLAN]: planOf({ type: "pytest" }),
  });
  project.env.LONG = "0";
  project.commitAll();
  await project.ok("plan verify");
  rmSync(project.path("../ran"), { force: true });
  const agent = hookedAgent(project, "a", { env: { LONG: "10" } });
  await agent.write("test_a.py", "def test_a():\n    assert 1\n    assert 2\n");
  const starts = async () => [await agent.stop(), project.read("../ran").length, await verdict(project.client())];
  expect(await starts()).toEqual([SILENCE, 1, DUE]);
  expect((await project.ok("gate --json")).json.outcome).toBe("PASS");
});
