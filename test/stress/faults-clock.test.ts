import { existsSync, mkdirSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { enlist } from "../support/agents";
import { createProject, eventually, PLAN, planOf } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { HOLD, prove, release, seal, shell, started, stateFile, verdict } from "../support/proving";
import { scaled } from "./scale";

const DAY = 86_400_000;
const JUMPS = scaled({
  short: [400 * DAY, -400 * DAY],
  full: [DAY / 24, -DAY / 24, 400 * DAY, -400 * DAY, 9000 * DAY],
});

/** Files keep the real time, so a clock that is ahead is also one that was set back just after it was read. */
async function withClock(files) {
  const project = await createProject(files);
  const setClock = (offsetMs) => {
    project.write({ "../clock": String(offsetMs) });
    renameSync(project.path("../clock"), join(project.env.HOME, "clock"));
  };
  setClock(0);
  project.env.NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, "faults", "clock.cjs"))}`;
  await project.ok("supervisor start");
  return { project, setClock };
}

test("a jump takes no claim, spoils no proof, hides no edit and raises no alarm", async () => {
  const { project, setClock } = await withClock({ [PLAN]: planOf(shell("grep -qx 42 answer")), answer: "42" });
  const client = await prove(project);
  const agents = await enlist(project, "a", "b");
  await agents.claim("a", "x");
  await eventually(() => existsSync(stateFile(project, "pruned"))).toBe(true);
  // An answer shows that the daemon has also dated that mark.
  await agents.held("a");
  // The daily sweep goes by name, and so comes to the one that is in use first.
  const [inUse, leftOver] = ["pipe-a", "pipe-b"].map((name) => stateFile(project, name));
  for (const folder of [inUse, leftOver]) mkdirSync(folder);
  utimesSync(leftOver, 0, 0);
  // Files are dated by a coarse clock, which could put this one before the mark.
  utimesSync(inUse, new Date(), new Date(Date.now() + 1000));
  setClock(2 * DAY);
  await agents.claim("a", "y");
  await eventually(() => existsSync(leftOver)).toBe(false);
  expect(existsSync(inUse)).toBe(true);

  for (const offsetMs of [...JUMPS, 0]) {
    setClock(offsetMs);
    expect((await agents.claim("b", "x")).granted).toBe(false);
    const [{ at }] = await client.call("evidence.log", { type: "agent.refused", limit: 1 });
    expect(Math.abs(Date.parse(at) - Date.now() - offsetMs)).toBeLessThan(DAY / 48);
    expect(await verdict(client)).toBe("PASS 0");
    project.write({ answer: "41" });
    expect(await verdict(client)).toBe("UNKNOWN 3 proof_stale");
    expect((await client.call("audit", {})).outcome).toBe("FAIL");
    project.write({ answer: "42" });
    expect((await client.call("audit", {})).outcome).toBe("PASS");
  }
  expect(await agents.held("a")).toEqual(["x", "y"]);
  expect(await client.call("evidence.verify", {})).toMatchObject({ valid: true });
});

test.for(scaled({ short: [400 * DAY], full: JUMPS }))(
  "with the clock off by %d ms, an edit that is undone during an audit earns no pass",
  async (offsetMs) => {
    const script = `${HOLD}; answer=$(cat a); echo >> ../starts; until [ -e ../undone ]; do sleep 0.02; done; test $answer = 42`;
    const { project, setClock } = await withClock({ [PLAN]: planOf(shell(script)), a: "41" });
    const client = await seal(project);
    setClock(offsetMs);
    const audit = client.call("audit", {});
    await started(project);
    // Were this jump held against the check, it would time out.
    setClock(offsetMs + DAY);
    project.write({ a: "42" });
    release(project);
    await started(project, 2);
    project.write({ a: "41", "../undone": "" });
    expect(await audit).toMatchObject({
      outcome: "FAIL",
      audits: [{ steps: [{ results: [{ detail: "exit=1 (expected 0)" }] }] }],
    });
  },
);

test("a clock that is set back makes no old report fresh, prolongs no pause and excuses no turn", async () => {
  const write = `test -e ../idle || echo '<testsuite><testcase name="t"/></testsuite>' > out.xml`;
  const { project, setClock } = await withClock({
    [PLAN]: planOf(shell(write, { report: "out.xml" })),
    ".gitignore": "out.xml",
  });
  const client = await prove(project);
  await client.call("pause", { seconds: 60 });
  setClock(-DAY);
  expect((await client.call("doctor", {})).supervisor.paused_until).toBeNull();
  expect((await client.call("audit", {})).outcome).toBe("PASS");

  const agent = hookedAgent(project, "a");
  await agent.use("Bash", { command: "./generate" }, () => {
    setClock(-2 * DAY);
    project.write({ generated: "", "../idle": "" });
  });
  expect((await agent.stop()).refusal).toContain("the report is stale");

  // As a start that was killed leaves it.
  mkdirSync(stateFile(project, "lifecycle.lock"));
  await project.ok("supervisor stop");
});
