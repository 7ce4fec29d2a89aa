// The real Copilot CLI, with the settings that `hooks install` wrote, driven by a scripted model.
import { readdirSync } from "node:fs";
import { beforeEach, expect, test, vi } from "vitest";
import { enlist } from "../support/agents";
import { createProject, eventually, PLAN, planOf } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { seal, shell as shellCheck, verdict } from "../support/proving";
import { COPILOT, requireHost, runHost } from "../support/real-hosts";

vi.setConfig({ testTimeout: 180_000 });
beforeEach((context) => requireHost(context, COPILOT));

const { edit, shell, subagent } = COPILOT;
const CHECK = shellCheck('a=$(cat answer.txt); [ "$a" = 42 ] || ! echo "expected 42, got $a" >&2');
const HELD = expect.stringContaining("theirs.txt is held by agent claude-colleague");
const DESTRUCTIVE = expect.stringMatching(/would discard theirs\.txt/);
const blockFor = (answer) => expect.stringMatching(new RegExp(`not done.*expected 42, got ${answer}`, "s"));

/** A sealed plan that passes, and whose file is uncommitted, as it is after `init`. */
async function createCheckout(hosts: string[], files = {}) {
  const project = await createProject({ "answer.txt": "42\n", "theirs.txt": "old\n", ...files });
  project.commitAll();
  project.write({ [PLAN]: { ...planOf(CHECK), task: "find the answer" } });
  const client = await seal(project);
  await client.call("audit", {});
  for (const host of hosts) await project.ok(`hooks install ${host}`);
  const agents = await enlist(project);
  const listHeld = async () => (await agents.list()).agents.flatMap(({ owned_files }) => owned_files);
  const answer = (before, after) => edit(project.path("answer.txt"), `${before}`, `${after}`);
  return { project, client, agents, listHeld, answer, takeTheirs: edit(project.path("theirs.txt"), "work", "mine") };
}

/** It is between turns, so that a stop audits the workspace itself. */
async function addColleague(project) {
  const colleague = hookedAgent(project, "colleague", { realProcess: false });
  await project.client().call("agents.register", { agent: colleague.id });
  await project.client().call("agents.claim", { agent: colleague.id, paths: ["theirs.txt"] });
  await colleague.write("theirs.txt", "an hour of work\n");
  await colleague.stop();
}

test("with Claude Code's hooks too, each denial, briefing and block counts once, and the fix passes", async () => {
  const { project, client, agents, listHeld, answer, takeTheirs } = await createCheckout(["copilot", "claude"]);
  await addColleague(project);
  const script = [takeTheirs, shell("git reset --hard"), answer(42, 41), "Done.", "Done.", "Done.", answer(41, 42)];
  const { heard } = await runHost(project, COPILOT, script);

  expect(heard[0].match(/find the answer/g)).toHaveLength(1);
  expect(heard.slice(1, 3)).toEqual([HELD, DESTRUCTIVE]);
  expect(heard.slice(4, 7)).toEqual(Array(3).fill(blockFor(41)));
  expect([heard.length, project.read("theirs.txt")]).toEqual([8, "an hour of work\n"]);
  expect(await agents.records("agent.denied")).toHaveLength(2);
  expect([await verdict(client), await listHeld()]).toEqual(["PASS 0", ["theirs.txt"]]);
});

test("an agent answers for its subagents and its background commands, which are denied like itself", async () => {
  const { project, client, listHeld, answer, takeTheirs } = await createCheckout(["copilot"]);
  await addColleague(project);
  /** Copilot reports an end after each turn. The work goes on only then. */
  const hasEnded = (count) =>
    eventually(() => project.read(transcript()).split(/"hook\.end".*"sessionEnd"/).length).toBe(count + 1);
  const transcript = () =>
    `../home/.copilot/session-state/${readdirSync(project.path("../home/.copilot/session-state")).find((name) => !name.startsWith("."))}/events.jsonl`;
  const inBackground = { mode: "async" };
  const { heard, heardBy } = await runHost(
    project,
    COPILOT,
    [
      shell("git checkout .", inBackground),
      shell("until [ -e ../go ]; do sleep 0.05; done; echo 40 > answer.txt", inBackground),
      () => {
        hasEnded(1).then(() => project.write({ "../go": "" }));
        return "It is on its way.";
      },
      "Done.",
      answer(40, 42),
      subagent("HELPER-1", { mode: "background" }),
      "The helper does the rest.",
      "Done now.",
      answer(41, 42),
      "Really done.",
    ],
    { subagents: { "HELPER-1": [() => hasEnded(2).then(() => takeTheirs), shell("git restore ."), answer(42, 41)] } },
  );

  expect([heard[1], ...heardBy["HELPER-1"].slice(1, 3)]).toEqual([DESTRUCTIVE, HELD, DESTRUCTIVE]);
  expect([heard[4], heard[8], heard.length]).toEqual([blockFor(40), blockFor(41), 10]);
  expect([await verdict(client), await listHeld()]).toEqual(["PASS 0", ["theirs.txt"]]);
});

test("with --worktree, the agent is supervised in the new worktree", async () => {
  const { project } = await createCheckout(["copilot"]);
  const main = project.root;
  const enter = async () => {
    project.root = `${main}.worktrees/task`;
    await addColleague(project);
    return edit(project.path("theirs.txt"), "work", "mine");
  };
  const answer = (before, after) => () => edit(project.path("answer.txt"), `${before}`, `${after}`);
  const script = [enter, shell("git reset --hard"), answer(42, 41), "Done.", answer(41, 42), "Really done."];
  const { heard } = await runHost(project, COPILOT, script, { flags: ["--worktree", "task"] });

  expect(heard[0].includes("find the answer")).toBe(true);
  expect([heard[1], heard[2], heard[4], heard.length]).toEqual([HELD, DESTRUCTIVE, blockFor(41), 6]);
  expect(await verdict(project.client())).toBe("PASS 0");
  await project.ok("supervisor stop");
  project.root = main;
});
