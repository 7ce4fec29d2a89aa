// A project whose stops select, and in which one test reads a file in a way that no probe sees.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readFullAuditor } from "../../shared/full-auditor";
import { NODE_TEST } from "./adder";
import { createProject, eventually, PLAN, planOf } from "./fixtures";

/** The test notes each run in the home, and goes on for as long as the file `hold` is there. */
const HIDDEN_TEST = `
const { test } = require("node:test"), assert = require("assert"), unseen = process.binding("fs");
const read = (path) => { try { return unseen.readFileUtf8(path, 0); } catch {} };
const home = process.env.HOME;
test("the answer is 42", async () => {
  unseen.writeFileUtf8(home + "/runs", process.pid + " " + process.env.GREETING + "\\n", FLAGS, 0o600);
  while (read(home + "/hold") !== undefined) await new Promise((done) => setTimeout(done, 10));
  const isFlaky = ["every", String(read(home + "/runs").split("\\n").length - 1)].includes(read(home + "/flake"));
  assert(!isFlaky && read("answer.txt").trim() === "42");
});`.replace("FLAGS", 'require("fs").constants.O_APPEND | require("fs").constants.O_CREAT | 1');

/** Sealed and proven, with the full audit in the background switched on. */
export async function createSelecting({ daemon = false, files = {} } = {}) {
  const project = await createProject({ "answer.txt": "42\n", "notes.txt": "", "test/answer.test.js": HIDDEN_TEST });
  project.env.PLAN_AUDITOR_NO_BACKGROUND_AUDIT = "";
  project.write({ [PLAN]: planOf(NODE_TEST), ...files });
  project.commitAll();
  if (daemon) await project.ok("supervisor start");
  await project.ok("plan verify");
  await project.ok("audit");
  const inHome = (name) => join(project.env.HOME, name);
  rmSync(inHome("runs"));
  const client = project.client();
  const runs = () => (existsSync(inHome("runs")) ? readFileSync(inHome("runs"), "utf8").split("\n").slice(0, -1) : []);
  return {
    project,
    client,
    runs,
    auditor: () => readFullAuditor(client.workspace),
    hold: () => writeFileSync(inHome("hold"), ""),
    release: () => rmSync(inHome("hold")),
    failOnRun: (number) => writeFileSync(inHome("flake"), String(number)),
    /** Resolves with the pid of the test's process, once it has started this often. */
    async started(times) {
      await eventually(runs).toHaveLength(times);
      return Number.parseInt(runs().at(-1), 10);
    },
    endings: async () =>
      (await client.call("activity", {})).timeline.flatMap(({ kind, state }) => (kind === "turn" ? state : [])),
  };
}
