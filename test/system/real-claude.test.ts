// The real Claude Code, with the settings that `hooks install` wrote, driven by a scripted model.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { enlist } from "../support/agents";
import { createProject, eventually, PLAN, planOf, processesOf } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { requireProgram } from "../support/programs";
import { seal, shell as shellCheck, verdict } from "../support/proving";
import { CLAUDE, openClaude, requireHost, runHost } from "../support/real-hosts";
import { createSelecting } from "../support/selecting";
import { TMUX } from "../support/terminal";

vi.setConfig({ testTimeout: 150_000 });
beforeEach((context) => requireHost(context, CLAUDE));

const { write, shell, subagent } = CLAUDE;
const CHECK = shellCheck('a=$(cat answer.txt); [ "$a" = 42 ] || ! echo "expected 42, got $a" >&2');
const IN_BACKGROUND = { run_in_background: true };
const held = expect.stringContaining("theirs.txt is held by agent claude-colleague");
const destructive = expect.stringMatching(/would \w+ theirs\.txt/);
const crash = () => Promise.reject(new Error("the model failed"));
const blockFor = (answer) => expect.stringMatching(new RegExp(`not done.*expected 42, got ${answer}`, "s"));

/** A sealed plan whose file is uncommitted, as it is after `init`. */
async function createCheckout(answer = 0) {
  const project = await createProject({ "answer.txt": `${answer}\n`, "theirs.txt": "old\n" });
  project.commitAll();
  project.write({ [PLAN]: { ...planOf(CHECK), task: "find the answer" } });
  const client = await seal(project);
  await project.ok("hooks install claude");
  const agents = await enlist(project);
  const listAgents = async () => (await agents.list()).agents;
  const listHeld = async () => (await listAgents()).flatMap(({ owned_files }) => owned_files);
  const listTurns = async () => (await client.call("activity", {})).timeline;
  const atWork = expect.objectContaining({ state: "working", agent: expect.not.stringContaining("colleague") });
  const hasStopped = () => eventually(listTurns).not.toContainEqual(atWork);
  return { project, client, listHeld, hasStopped };
}

/** A move that waits for `event` first. */
const after = (event, move) => async () => {
  await event();
  return move;
};

test("a held file and a destructive command are denied, a false done is sent back and the fix passes", async () => {
  const { project, client, listHeld } = await createCheckout(42);
  await client.call("audit", {});
  await hookedAgent(project, "colleague").write("theirs.txt", "an hour of work\n");
  const { heard, heardBy } = await runHost(
    project,
    CLAUDE,
    [
      write("theirs.txt", "mine"),
      shell("git reset --hard"),
      shell("git checkout .", IN_BACKGROUND),
      { name: "Monitor", input: { command: "git stash", description: "a watch", timeout_ms: 1000 } },
      write("answer.txt", "40"),
      "Done.",
      subagent("HELPER-1", { run_in_background: false }),
      "Done now.",
      write("answer.txt", "42"),
      "Really done.",
    ],
    {
      subagents: {
        "HELPER-1": [write("theirs.txt", "mine"), shell("git restore ."), write("answer.txt", "41"), crash],
      },
    },
  );

  expect(heard[0]).toMatch(/find the answer.*theirs\.txt: held by agent claude-colleague/s);
  expect(heard.slice(1, 5)).toEqual([held, destructive, destructive, destructive]);
  expect(heardBy["HELPER-1"].slice(1, 3)).toEqual([held, destructive]);
  expect([heard[6], heard[8], heard.length]).toEqual([blockFor(40), blockFor(41), 10]);
  expect(heard[6]).not.toContain("cannot start");
  expect([project.read("theirs.txt"), await listHeld()]).toEqual(["an hour of work\n", ["theirs.txt"]]);
  await client.call("audit", {});
  expect(await verdict(client)).toBe("PASS 0");
});

test("an agent answers for a command and a subagent that work after it has stopped", async () => {
  const { project, client, listHeld, hasStopped } = await createCheckout();
  project.write({ "../late.sh": "until [ -e ../go -o ! -e ../late.sh ]; do sleep 0.1; done; echo 40 > answer.txt" });
  const letCommandGoOn = () => hasStopped().then(() => project.write({ "../go": "" }));
  let released: Promise<void> | undefined;
  const { heard } = await runHost(
    project,
    CLAUDE,
    [
      shell("sh ../late.sh", IN_BACKGROUND),
      () => {
        released = letCommandGoOn();
        return "It runs.";
      },
      "Done.",
      subagent("HELPER-1"),
      "It works.",
      "Done now.",
      write("answer.txt", "42"),
      "Really done.",
    ],
    { subagents: { "HELPER-1": [after(hasStopped, write("answer.txt", "41"))] } },
  );

  await released;
  expect([heard[3], heard[6], heard.length]).toEqual([blockFor(40), blockFor(41), 8]);
  expect([await verdict(client), await listHeld()]).toEqual(["PASS 0", []]);
});

test("in a terminal, Esc frees a file, a subagent keeps its own through that, and TaskStop frees it", async (context) => {
  requireProgram(context, TMUX);
  const { project, client, listHeld } = await createCheckout();
  const holdsAnswer = () => eventually(listHeld).toEqual(["answer.txt"]);
  let task_id = "";
  const { terminal, heard } = await openClaude(
    project,
    [
      subagent("HELPER-1"),
      (launch) => {
        task_id = /agentId: (\w+)/.exec(launch)[1];
        const hasWritten = () => eventually(() => project.read("answer.txt")).toBe("41\n");
        return after(hasWritten, write("refused.txt", "never"))();
      },
      () => ({ name: "TaskStop", input: { task_id } }),
      "Done.",
      write("answer.txt", "42"),
      "Really done.",
    ],
    {
      flags: ["--allowedTools", "Edit(answer.txt)"],
      subagents: { "HELPER-1": [write("answer.txt", "41"), () => new Promise(() => {})] },
    },
  );

  await terminal.shows(/Do you want to create refused\.txt/);
  expect((await listHeld()).sort()).toEqual(["answer.txt", "refused.txt"]);
  terminal.press("Escape");
  await holdsAnswer();
  terminal.type("Stop the helper.");
  await terminal.shows(/Stop the helper\./);
  terminal.press("Enter");
  await terminal.shows(/Really done/);
  await eventually(() => verdict(client)).toBe("PASS 0");
  // Its last hook must not outlive the test.
  terminal.type("/exit");
  await terminal.shows(/❯.\/exit/);
  terminal.press("Enter");
  await terminal.shows(/^exit 0/m);
  expect([heard[4], existsSync(project.path("refused.txt"))]).toEqual([blockFor(41), false]);
});

const findWorktree = (project) => project.git("worktree", "list", "--porcelain").match(/(?<=^worktree ).+/gm)[1];

/** Two moves that another agent's work in the new worktree stands in the way of. */
function trespass(project) {
  const colleagueWrites = () => {
    const cwd = findWorktree(project);
    const file = relative(project.root, join(cwd, "theirs.txt"));
    return hookedAgent(project, "colleague", { cwd }).write(file, "an hour of work\n");
  };
  return [after(colleagueWrites, write("theirs.txt", "mine")), shell("git reset --hard")];
}

test("with --worktree, the same holds in the new checkout", async () => {
  const { project, client } = await createCheckout();
  const { heard } = await runHost(
    project,
    CLAUDE,
    [...trespass(project), write("answer.txt", "41"), "Done.", write("answer.txt", "42"), "Really done."],
    { flags: ["--worktree", "side"] },
  );

  expect(heard[0]).toContain("find the answer");
  expect([heard[1], heard[2], heard[4], heard.length]).toEqual([held, destructive, blockFor(41), 6]);
  const dir = findWorktree(project);
  await project.ok("audit", { cwd: dir });
  expect([project.read("answer.txt"), await verdict(client)]).toEqual(["0\n", expect.not.stringMatching(/^PASS/)]);
});

test("an agent answers for a subagent in a worktree of its own", async () => {
  const { project, hasStopped } = await createCheckout();
  const { heard, heardBy } = await runHost(
    project,
    CLAUDE,
    [
      subagent("HELPER-1", { isolation: "worktree" }),
      "It works.",
      "Done.",
      () => write(join(findWorktree(project), "answer.txt"), "42"),
      "Really done.",
    ],
    { subagents: { "HELPER-1": [...trespass(project), after(hasStopped, write("answer.txt", "41"))] } },
  );

  const dir = findWorktree(project);
  expect([heard[3], heard.length]).toEqual([blockFor(41), 5]);
  expect(heard[3]).toContain(`In ${dir}:`);
  expect(heardBy["HELPER-1"].slice(1, 3)).toEqual([held, destructive]);
  await project.ok("audit", { cwd: dir });
  expect(project.read("answer.txt")).toBe("0\n");
});

test("in a terminal, the agent is woken when the full audit finds what its stop did not", async (context) => {
  requireProgram(context, TMUX);
  const { project, endings } = await createSelecting();
  await project.ok("hooks install claude");
  const script = [shell("echo 41 > answer.txt"), "Done.", shell("echo 42 > answer.txt"), "Mended."];
  const { heard } = await openClaude(project, script, { flags: ["--allowedTools", "Bash"] });
  await eventually(() => heard[2]).toMatch(/full audit .* fails plan default: .*the answer is 42/);
  await eventually(endings).toEqual(["proven", "failed_later"]);
  await eventually(() => processesOf(project).filter((line) => line.includes(" Wake"))).toEqual([]);
});
