// Real hook processes, since only those find the workspace that an event is for.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ended, isRunning } from "../support/daemon";
import { ANSWER_CHECK, createProject, eventually, PLAN, planOf, SETTINGS } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";

const shell = (command) => ({ type: "run", argv: ["sh", "-c", command] });
const GATE = { ...planOf(ANSWER_CHECK), permanent: true };

/** A repository whose plan is sealed and not committed, as it is after `init --seal`. */
async function createRepository(folder = ".") {
  const project = await createProject({ [join(folder, "answer.txt")]: "42", ".gitignore": ".claude/\n" });
  project.commitAll();
  for (const setting of ["user.name", "user.email"]) project.git("config", setting, "test");
  project.write({ [join(folder, PLAN)]: GATE, [join(folder, SETTINGS)]: { max_attempts: 2 } });
  await project.ok("plan verify", { cwd: project.path(folder) });
  const addWorktree = (path) => {
    project.git("worktree", "add", "-q", path);
    return project.path(path);
  };
  return { project, addWorktree };
}

function write(agent, file, text) {
  return agent.use("Write", { file_path: file }, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  });
}

async function verdictIn(project, cwd, command = "audit") {
  const { json } = await project.cli(`${command} --json`, { cwd });
  return [json.outcome, ...(json.assessment?.reasons.map(({ code }) => code) ?? [json.code])].join(" ");
}

test("an agent answers for each worktree that it or its subagent changed, wherever it stands", async () => {
  const { project, addWorktree } = await createRepository();
  const [beside, nested] = [addWorktree("../beside"), addWorktree(".claude/worktrees/nested")];
  const parent = hookedAgent(project, "a");
  const subagent = hookedAgent(project, "a", { subagent: "s", cwd: nested });
  await parent.start();
  await parent.prompt("work");
  await write(parent, join(beside, "answer.txt"), "1");
  await subagent.shell("printf 2 > answer.txt");
  await subagent.stop();

  const rival = hookedAgent(project, "b");
  expect((await write(rival, join(beside, "answer.txt"), "3")).refusal).toMatch(/In .*beside: .*claude-a/);
  expect((await rival.ask("cd ../beside && git checkout .")).refusal).toContain("claude-a");
  // The same path in another checkout is another file.
  expect((await write(rival, project.path("answer.txt"), "42")).refusal).toBeUndefined();
  expect((await rival.stop()).refusal).toBeUndefined();

  const { refusal } = await parent.stop();
  for (const root of [beside, nested]) expect(refusal).toContain(`In ${root}: `);
  await parent.shell("cd ../beside && printf 42 > answer.txt");
  expect((await parent.stop()).refusal).not.toContain(beside);
  await write(parent, join(nested, "answer.txt"), "42");
  expect(await parent.stop()).toEqual({});
  // Nothing of ours keeps git from removing them.
  for (const root of [beside, nested]) project.git("worktree", "remove", root);
});

test("a subagent that is gone holds nothing in its worktree, and its work there is still answered for", async () => {
  const { project, addWorktree } = await createRepository();
  const cwd = addWorktree("../tree");
  const [parent, rival] = [hookedAgent(project, "a"), hookedAgent(project, "b", { cwd })];
  await write(hookedAgent(project, "a", { subagent: "s", cwd }), join(cwd, "answer.txt"), "1");
  const tryToEdit = () => rival.send("PreToolUse", { tool_name: "Write", tool_input: { file_path: "answer.txt" } });
  expect((await tryToEdit()).refusal).toContain("claude-a.s");
  await parent.send("SessionStart", { source: "resume" });
  expect((await tryToEdit()).refusal).toBeUndefined();
  await rival.end();
  await parent.prompt("go on");
  expect((await parent.stop()).refusal).toContain(`In ${cwd}: `);
});

test("an agent answers for the work that it merges from its subagent's worktree, and not for another's", async () => {
  const { project, addWorktree } = await createRepository();
  const parent = hookedAgent(project, "a");
  const breakAndMerge = async (worker, cwd) => {
    await write(worker, join(cwd, "answer.txt"), "1");
    await worker.shell("git commit -qam work");
    await worker.stop();
    await parent.prompt("merge it");
    await parent.shell(`git worktree remove ${cwd} && git merge -q --no-ff ${basename(cwd)}`);
    return (await parent.stop()).refusal;
  };
  const theirs = addWorktree("../theirs");
  expect(await breakAndMerge(hookedAgent(project, "b", { cwd: theirs }), theirs)).toBeUndefined();
  project.git("reset", "-q", "--hard", "HEAD^");
  const own = addWorktree("../own");
  expect(await breakAndMerge(hookedAgent(project, "a", { subagent: "s", cwd: own }), own)).toContain("step 1");
});

test("what a command changes in a worktree that it has just made is its agent's", async () => {
  const { project } = await createRepository();
  const agent = hookedAgent(project, "a");
  await agent.shell("git worktree add -q ../new && cd ../new && printf 1 > answer.txt && git commit -qam work");
  expect((await agent.stop()).refusal).toContain(`In ${join(project.base, "new")}: `);
  await agent.shell("cd ../new && plan-auditor plan block --reason impossible");
  expect(await agent.stop()).toMatchObject({ refusal: undefined, warning: expect.stringContaining("impossible") });
  expect((await project.cli("status")).stdout).not.toContain("impossible");

  await agent.prompt("try again");
  await agent.shell("cd ../new && printf 2 > answer.txt && git commit -qam more");
  await agent.shell("git worktree remove ../new");
  expect((await agent.stop()).warning).toMatch(/\(branch new\) was removed before .* answer.txt was audited/);
  expect(await agent.stop()).toEqual({});
});

test("a workspace in a subfolder is the same subfolder of a worktree", async () => {
  const { project, addWorktree } = await createRepository("app");
  const cwd = join(addWorktree("../tree"), "app");
  const agent = hookedAgent(project, "a", { cwd });
  await write(agent, join(cwd, "answer.txt"), "1");
  expect((await agent.stop()).refusal).toContain("step 1");
});

test("a worktree follows the parent's plan and settings, unless it changes them itself", async () => {
  const { project, addWorktree } = await createRepository();
  const early = addWorktree("../early");
  project.commitAll();
  const late = addWorktree("../late");
  for (const root of [early, late]) expect(await verdictIn(project, root)).toBe("PASS");
  expect((await project.ok("validate --json", { cwd: early })).json.valid).toBe(true);
  expect((await project.ok("init --no-hooks --json", { cwd: early })).json.created).toBe(false);

  project.write({ [PLAN]: { ...planOf(shell("test -e new.txt")), permanent: true }, [SETTINGS]: { max_attempts: 5 } });
  await project.ok(["plan", "amend", "--reason", "another check"]);
  for (const root of [early, late]) expect(await verdictIn(project, root)).toBe("FAIL check_failed");

  // Committing its own change hides nothing.
  writeFileSync(join(late, PLAN), JSON.stringify({ ...planOf(shell("true")), permanent: true }));
  project.git("-C", late, "commit", "-qam", "weaken");
  expect(await verdictIn(project, late, "doctor")).toContain("seal_violated");
  project.git("-C", late, "rm", "-q", PLAN);
  expect(await verdictIn(project, late, "doctor")).not.toContain("PASS");
});

test("where the repository is bare, a worktree takes the plan from the one that has it", async () => {
  const { project } = await createRepository();
  const [bare, first, second] = ["bare.git", "first", "second"].map((name) => join(project.base, name));
  project.git("clone", "-q", "--bare", ".", bare);
  for (const root of [first, second]) project.git("-C", bare, "worktree", "add", "-q", root);
  project.write({ [`../first/${PLAN}`]: GATE });
  await project.ok("plan verify", { cwd: first });
  writeFileSync(join(second, "answer.txt"), "1");
  expect(await verdictIn(project, second)).toBe("FAIL check_failed");
});

test("Cursor's second folder is supervised too", async () => {
  const { project } = await createRepository();
  const other = join(project.base, "other");
  mkdirSync(other);
  const send = async (hook_event_name, fields = {}) => {
    const payload = { conversation_id: "c", workspace_roots: [other, project.root], hook_event_name, ...fields };
    return (await project.ok("hook cursor", { input: JSON.stringify(payload), cwd: other })).json;
  };
  const edit = { tool_name: "Write", tool_input: { file_path: project.path("answer.txt") } };
  await send("preToolUse", edit);
  project.write({ "answer.txt": "1" });
  await send("postToolUse", edit);
  expect((await send("stop", { status: "completed" })).followup_message).toContain("step 1");
});

test("one process serves the repository, idle worktrees rest, and a removed one is let go", async () => {
  const { project, addWorktree } = await createRepository();
  const roots = ["a", "b", "c"].map((name) => addWorktree(`../${name}`));
  const statusIn = (dir) => project.client({ dir }).call("supervisor.status", {});
  await Promise.all(roots.map((cwd, index) => hookedAgent(project, `s${index}`, { cwd }).start()));
  const { pid } = await project.client().start();
  const statuses = () => Promise.all(roots.map(statusIn));
  expect((await statuses()).map((status) => status.pid)).toEqual([pid, pid, pid]);
  const watchers = async () => (await statuses()).map(({ watcher }) => watcher.state);
  await eventually(async () => (await watchers()).sort()).toEqual(["resting", "resting", "watching"]);

  const cwd = roots[(await watchers()).indexOf("resting")];
  const agent = hookedAgent(project, "woken", { cwd });
  await agent.shell("printf 1 > answer.txt");
  expect((await agent.stop()).refusal).toContain("step 1");
  expect((await statusIn(cwd)).watcher.state).not.toBe("resting");

  expect((await project.ok("supervisor stop --json")).json.still_serving.sort()).toEqual(roots);
  expect([isRunning(pid), (await statusIn(project.root)).running]).toEqual([true, false]);
  const { socket } = await statusIn(roots[0]);
  project.git("worktree", "remove", "--force", roots[0]);
  await eventually(() => existsSync(socket)).toBe(false);
  for (const root of roots.slice(1)) project.git("worktree", "remove", "--force", root);
  await ended(pid);
});
