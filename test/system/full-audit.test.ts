// The full audit that follows a selection, as a real process.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identifyProcess, isAlive } from "../../shared/processes";
import { eventually, processesOf, SETTINGS } from "../support/fixtures";
import { hookedAgent, SILENCE } from "../support/hooked";
import { createSelecting } from "../support/selecting";

const TOKEN = "a-secret-of-the-stop";
const ENV = { GREETING: "hello", API_TOKEN: TOKEN };

async function stopOnSelection(agent, file = "notes.txt", text = "a note") {
  await agent.prompt("go");
  await agent.write(file, text);
  expect(await agent.stop()).toEqual(SILENCE);
}

test("with the daemon it starts by itself, gives way to a command but not to a read, and is shared", async () => {
  const { project, client, runs, auditor, hold, release, started, endings } = await createSelecting({ daemon: true });
  const agent = hookedAgent(project, "a", { env: ENV, realProcess: false });
  const status = async () => (await client.call("status", {})).reasons.map(({ message }) => message).join();
  hold();
  await stopOnSelection(agent);
  expect(await endings()).toEqual(["passes_selection"]);

  const first = identifyProcess(await started(1));
  expect(await status()).toBe("the full audit of plan default is running");
  await agent.shell("git status");
  expect(isAlive(first)).toBe(true);
  await agent.use("Bash", { command: "npm start" }, async () => {
    expect(isAlive(first)).toBe(false);
    expect(await status()).toMatch(/full audit is due$/);
  });
  await agent.stop();

  await started(2);
  const audit = project.spawn("audit --json");
  await audit.printed(/waiting: the full audit of plan default/);
  release();
  expect((await audit.done).json).toMatchObject({ outcome: "PASS", audits: [{ shared: true }] });
  expect(runs()).toEqual([expect.stringMatching(/ hello$/), expect.stringMatching(/ hello$/)]);
  expect(await endings()).toEqual(["nothing_to_judge", "proven"]);
  const records = await client.call("evidence.log", {});
  expect(records.map(({ type }) => type).join()).not.toMatch(/audit\.(failed|inputs_changed)/);
  await eventually(auditor).toBeUndefined();

  await hookedAgent(project, "b", { realProcess: false }).write("notes.txt", "another note");
  expect((await agent.look()).context).toMatch(/Your proof of plan default is stale/);
});

test("with no daemon a gate waits for it, and the agent whose change it finds failing is sent back", async () => {
  const files = { [SETTINGS]: { notify: "cat >> ~/told" } };
  const { project, runs, endings, failOnRun } = await createSelecting({ files });
  const [ada, bob] = ["ada", "bob"].map((name) => hookedAgent(project, name, { realProcess: false }));
  project.env.PLAN_AUDITOR_NO_BACKGROUND_AUDIT = "1";
  await stopOnSelection(ada, "answer.txt", "41");
  await stopOnSelection(bob);
  expect(runs()).toEqual([]);

  const gate = await project.cli("gate");
  expect(gate).toMatchObject({ code: 1, stderr: expect.stringContaining("waiting: the full audit of plan default") });
  expect(await endings()).toEqual(["unproven", "failed_later"]);
  const told = join(project.env.HOME, "told");
  await eventually(() => existsSync(told) && readFileSync(told, "utf8")).toMatch(/after a change of claude-ada.*42/);

  expect(await bob.prompt("go on")).toEqual(SILENCE);
  expect(await bob.stop()).toEqual(SILENCE);
  expect((await ada.prompt("go on")).context).toMatch(/full audit .* fails plan default: .*the answer is 42/);
  expect((await ada.stop()).refusal).toMatch(/your changes fail plan default/);
  await ada.write("notes.txt", "no fix");
  expect((await ada.stop()).refusal).toMatch(/your changes fail plan default/);
  await ada.write("answer.txt", "42");
  expect(await ada.stop()).toEqual(SILENCE);
  await project.ok("gate");

  // What fails without the agent's change too is not its doing, as when a server holds a port.
  failOnRun("every");
  await stopOnSelection(bob, "notes.txt", "harmless");
  expect((await project.cli("gate")).code).toBe(1);
  expect([(await endings())[0], await bob.prompt("go on")]).toEqual(["unproven", SILENCE]);
});

test("it is ended, and comes back with the stop's variables, but not in a pause or on other files", async () => {
  const { project, client, runs, auditor, hold, started, failOnRun, endings } = await createSelecting();
  const agent = hookedAgent(project, "a", { env: ENV, realProcess: false });
  await stopOnSelection(agent);
  await project.ok("supervisor stop");
  expect(auditor()).toBeUndefined();
  const kept = readFileSync(join(client.workspace.stateDir, "full-audit-environment.json"), "utf8");
  expect([kept.includes("hello"), kept.includes(TOKEN)]).toEqual([true, false]);

  project.write({ "notes.txt": "edited by hand" });
  expect(await project.cli("gate")).toMatchObject({ code: 3, stderr: "" });
  project.write({ "notes.txt": "a note" });
  await project.ok("pause --for 5m");
  expect(await project.cli("gate")).toMatchObject({ code: 3, stderr: "" });
  await project.ok("pause --for 0s");
  expect([runs(), auditor()]).toEqual([[], undefined]);

  // The command that waits does not keep it from starting, and a flake sends nobody back.
  failOnRun(1);
  await project.ok("supervisor start", { env: { API_TOKEN: TOKEN } });
  await eventually(auditor).toBeDefined();
  await agent.use("Bash", { command: "./deploy.sh" }, () => project.ok("gate"));
  expect(runs()).toEqual([expect.stringMatching(/ hello$/), expect.stringMatching(/ hello$/)]);
  expect((await endings()).at(-1)).toBe("proven");

  hold();
  await stopOnSelection(agent, "notes.txt", "a last note");
  const check = identifyProcess(await started(3));
  rmSync(project.root, { recursive: true });
  await eventually(() => [isAlive(check), auditor(), processesOf(project)]).toEqual([false, undefined, []]);
});
