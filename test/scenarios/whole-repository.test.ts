// Every checkout shows the whole repository, and a removed worktree's work can be had back.
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locateWorkspace, stateFiles } from "../../shared/location/workspace";
import { addCheckout } from "../support/checkout";
import { ANSWER_CHECK, createProject, PLAN, planOf } from "../support/fixtures";
import { hookedAgent, sealForHooks } from "../support/hooked";

const DAY_MS = 86_400_000;
const LINES = "1\n2\n3\n4\n5\n";

async function createRepository(files = {}) {
  const project = await createProject({ "a.js": LINES, "old.js": "old\n", ...files });
  project.commitAll();
  return project;
}

/** Runs a command that we printed. */
function follow(place, command: string, ...more: string[]) {
  return place.cli([...command.split(" ").slice(1), ...more]);
}

test("the main checkout shows an agent that is stuck in a worktree, and acts on that worktree's files", async () => {
  const project = await createRepository({ [PLAN]: planOf(ANSWER_CHECK), "answer.txt": "42" });
  await (await sealForHooks(project)).call("audit", {});
  expect((await project.ok("doctor")).json).not.toHaveProperty("troubled_worktrees");
  const topic = addCheckout(project, "topic");
  await (await sealForHooks(topic)).call("audit", {});
  const [here, there] = [hookedAgent(project, "a"), hookedAgent(topic, "a")];
  await here.prompt("Break it");
  await there.prompt("Break it");
  await there.write("answer.txt", "0");
  expect((await there.stop()).refusal).toBeDefined();
  for (const each of [project, topic]) await each.ok("agents register api");
  await project.ok("agents claim api answer.txt");
  await topic.ok("agents claim api a.js");

  const list = (await project.ok("agents list --json")).json;
  expect(list).toMatchObject({ count: 2, conflicts: [] });
  expect(list.agents).toMatchObject([
    { agent_id: "api", workspace_root: project.root, owned_files: ["answer.txt"] },
    { agent_id: "claude-a", workspace_root: topic.root, owned_files: ["answer.txt"] },
  ]);
  expect((await project.ok("agents list -f plain")).stdout).toMatch(
    /work \(main\) +answer\.txt\s+topic \(topic\) +a\.js/,
  );
  expect((await project.ok("doctor")).json).toMatchObject({
    assessment: { outcome: "PASS" },
    troubled_worktrees: [{ worktree: { path: topic.root, branch: "topic" }, sent_back: ["claude-a"] }],
  });
  expect((await project.ok("status")).stdout).toContain("In the worktree topic (topic): claude-a was sent back");

  const { timeline, waiting } = (await project.ok("activity --agent claude-a --json")).json;
  expect(waiting).toMatchObject([{ kind: "worktree", command: `plan-auditor status --dir ${topic.root}` }]);
  expect(timeline.map(({ worktree, files }) => [worktree.name, files.length])).toEqual([
    ["topic", 1],
    ["work", 0],
  ]);
  expect((await project.ok("changes diff --agent claude-a --turn last")).stdout).toContain("+0");
  const undone = (await project.ok("changes undo --agent claude-a --yes --json")).json;
  expect([topic.read("answer.txt"), undone.worktree.name]).toEqual(["42", "topic"]);
  await follow(project, undone.undo, "--yes");
  expect([topic.read("answer.txt"), project.read("answer.txt")]).toEqual(["0", "42"]);

  await topic.ok("agents claim api old.js");
  await there.use("Bash", { command: "./fix.sh old.js" }, () => topic.write({ "old.js": "mine\n" }));
  expect((await project.ok("agents acknowledge --json")).json).toEqual({ acknowledged: 1 });
  expect((await project.ok("agents release api a.js --json")).json.paths).toEqual([topic.path("a.js")]);
  expect((await project.ok("agents release api --json")).json.paths).toEqual(["answer.txt", topic.path("old.js")]);

  writeFileSync(stateFiles(locateWorkspace(topic.root, project.env)).head, "damaged");
  expect((await project.ok("doctor")).json.troubled_worktrees).toMatchObject([{ outcome: "UNKNOWN" }]);
  expect((await project.ok("activity --json")).json.outcome).toBe("PASS");
});

test("a removed worktree's work comes back, here or elsewhere, and overwrites nothing", async () => {
  const project = await createRepository();
  const topic = addCheckout(project, "topic");
  const agent = hookedAgent(topic, "a");
  await agent.prompt("Work");
  await agent.write("a.js", LINES.replace("1", "one"));
  await agent.write("src/new.js", "new\n");
  await agent.shell("rm old.js");
  topic.write({ "notes.md": "mine\n" });
  await topic.ok("changes list");
  topic.git("worktree", "remove", "--force", topic.root);
  const again = addCheckout(project, "topic", "-b", "again");
  await again.ok("changes list");

  const { losses } = (await project.ok("changes list --json")).json;
  expect(losses.map(({ path, agent }) => `${path} ${agent}`).sort()).toEqual([
    "a.js claude-a",
    "notes.md null",
    "old.js claude-a",
    "src/new.js claude-a",
  ]);
  const { restore, worktree } = losses[0];
  expect((await again.ok("changes list")).stdout).toContain(restore);
  const { waiting, timeline } = (await project.ok("activity --json")).json;
  expect(waiting).toMatchObject([{ kind: "loss", command: restore, worktree: { branch: "topic", is_removed: true } }]);
  expect(timeline.at(-1)).toMatchObject({ prompt: "Work", state: "interrupted", reason: "the worktree was removed" });
  expect((await project.ok(`changes diff --worktree ${worktree.id}`)).stdout).toContain("+++ b/src/new.js");
  expect((await project.cli(`changes undo --worktree ${worktree.id} --turn last --yes`)).stderr).toContain("removed");
  const asAgent = { env: { PLAN_AUDITOR_AGENT: "x" } };
  expect((await project.cli(`changes restore --worktree ${worktree.id} --yes`, asAgent)).stderr).toContain("operator");

  project.write({ "a.js": LINES.replace("1", "first") });
  expect((await follow(project, restore, "--yes")).stderr).toMatch(/a\.js, line 1.*--into/s);
  expect(existsSync(project.path("notes.md"))).toBe(false);
  await follow(project, restore, "--yes", "--into", "../rescued");
  expect(readdirSync(project.path("../rescued")).sort()).toEqual(["a.js", "notes.md", "src"]);
  await follow(project, restore, "--yes", "--into", again.root, "--path", "src");
  expect(again.git("status", "--short")).toBe("?? src/");

  project.write({ "a.js": LINES.replace("5", "five") });
  const { undo } = (await follow(project, restore, "--yes", "--json")).json;
  expect(["a.js", "notes.md", "src/new.js"].map((file) => project.read(file))).toEqual([
    "one\n2\n3\n4\nfive\n",
    "mine\n",
    "new\n",
  ]);
  expect(existsSync(project.path("old.js"))).toBe(false);
  expect((await project.ok("activity --json")).json.waiting).toEqual([]);
  await follow(project, undo, "--yes");
  expect(project.git("status", "--short")).toBe("M a.js");
});

test("what was committed is no loss, a half-seen deletion hides none, and detached commits are named", async () => {
  const project = await createRepository();
  const [done, wiped, detached] = [
    addCheckout(project, "done"),
    addCheckout(project, "wiped"),
    addCheckout(project, "detached", "--detach"),
  ];
  detached.git("commit", "-q", "--allow-empty", "-m", "unnamed");
  const head = detached.git("rev-parse", "HEAD");
  for (const each of [done, wiped]) each.write({ "new.js": each.root });
  for (const each of [done, wiped, detached]) await each.ok("changes list");
  done.git("add", "-A");
  done.git("commit", "-qm", "done");
  for (const file of ["a.js", "new.js"]) rmSync(wiped.path(file));
  await wiped.ok("changes list");
  for (const each of [done, wiped, detached]) rmSync(each.root, { recursive: true });

  const { losses, lost_commits } = (await project.ok("changes list --json")).json;
  expect(losses).toMatchObject([{ path: "new.js", worktree: { name: "wiped" } }]);
  expect(lost_commits).toMatchObject([{ head, count: 1 }]);
  project.git(...lost_commits[0].restore.split(" ").slice(1));
  await project.ok("changes restore --worktree wiped --yes");
  expect([project.read("new.js"), project.git("status", "--short")]).toEqual([wiped.root, "?? new.js"]);
  expect((await project.ok("activity --json")).json.waiting).toEqual([]);
});

test("the sweep keeps a removed worktree's state for 30 days, and a locked one's for longer", async () => {
  const project = await createRepository();
  const main = stateFiles(locateWorkspace(project.root, project.env));
  const ages = { recent: 29, old: 33, locked: 33 };
  const states = [];
  for (const [name, days] of Object.entries(ages)) {
    const checkout = addCheckout(project, name, ...(name === "locked" ? ["--lock"] : []));
    await checkout.ok("agents register api");
    const { id, stateDir } = locateWorkspace(checkout.root, project.env);
    rmSync(checkout.root, { recursive: true });
    const note = join(main.worktrees, `${id}.json`);
    const removedMs = Date.now() - days * DAY_MS;
    writeFileSync(note, JSON.stringify({ ...JSON.parse(readFileSync(note, "utf8")), removedMs }));
    states.push(stateDir);
  }
  const lastSweep = new Date(Date.now() - 2 * DAY_MS);
  writeFileSync(main.pruned, "");
  utimesSync(main.pruned, lastSweep, lastSweep);
  await project.ok("agents register api");
  expect(states.map(existsSync)).toEqual([true, false, true]);
  expect(readdirSync(main.worktrees)).toHaveLength(2);
});
