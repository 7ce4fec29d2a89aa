import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, eventually, inBothModes, processesOf, SETTINGS } from "../support/fixtures";
import { startModelServer } from "../support/model-server";

inBothModes((create) => {
  test("a model is reached with the caller's key, and nothing but our own report is printed", async () => {
    const { env, requests } = await startModelServer(["I would rather not."]);
    const project = await create({ [SETTINGS]: { planner: "anthropic/unheard-of" } });
    const { code, json, stderr } = await project.cli(["plan", "draft", "Add a greeting", "--format", "json"], { env });
    expect(code).toBe(1);
    expect(stderr).not.toMatch(/warning/i);
    expect(json).toMatchObject({ code: "invalid_reply", problems: ["it said: I would rather not."] });
    expect(requests).toMatchObject([{ model: "unheard-of", headers: { "x-api-key": env.ANTHROPIC_API_KEY } }]);
  });
});

test("kill -9 ends the actor's whole process group, and its agent is seen to be dead", async () => {
  const argv = ["sh", "-c", 'sleep 600 & touch "$HOME/started"; wait'];
  const project = await createProject({ [SETTINGS]: { actors: { "local/waits": { argv } } } });
  const { child, done } = project.spawn(["plan", "draft", "Add a greeting"]);
  await eventually(() => existsSync(project.path("../home/started"))).toBe(true);
  const agents = async () => (await project.ok("agents list --format json")).json.agents;
  expect(await agents()).toMatchObject([{ state: "active", current_action: expect.stringContaining("local/waits") }]);
  child.kill("SIGKILL");
  await done;
  await eventually(() => processesOf(project)).toEqual([]);
  expect(await agents()).toMatchObject([{ state: "dead" }]);
});
