import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, PLAN } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { addWorktree, linesWith, readAllFiles } from "../support/merging";
import { ONE_STEP } from "../support/proving";

const listConflicts = ({ conflicts }) => conflicts.map(({ worktrees, files }) => `${worktrees.join("+")}: ${files}`);

test("list shows how each checkout stands, and the conflicts of uncommitted work, and changes nothing", async () => {
  const project = await createProject({
    ...ONE_STEP,
    ...{ "n.txt": linesWith(), "old.txt": linesWith({ 1: "old" }), "logo.png": "\0", "log.md": "", "x.txt": "x" },
    ".gitattributes": "log.md merge=union\n",
  });
  expect((await project.ok("worktrees list --json")).json).toMatchObject({
    worktrees: [{ name: "work", branch: null }],
    conflicts: [],
  });
  project.git("update-ref", "refs/remotes/origin/main", project.commitAll());
  project.git("remote", "add", "origin", "../nowhere");
  await project.ok("plan verify --no-baseline");
  await project.ok("audit");
  const a = addWorktree(project, "a");
  const b = addWorktree(project, "b", { at: ".claude/worktrees/b" });
  const odd = addWorktree(project, "o d\né", { flags: ["--detach", "--lock"] });
  addWorktree(project, "pages").git("checkout", "-q", "--orphan", "site");
  rmSync(addWorktree(project, "gone").root, { recursive: true });

  a.write({ "n.txt": linesWith({ 1: "a" }), "log.md": "a\n" });
  a.git("commit", "-qam", "a");
  a.git("mv", "old.txt", "né w.txt");
  a.write({ "logo.png": "\0a", "both.txt": "a", [PLAN]: "a", ".plan-auditor/supervisor.json": {} });
  b.write({ "n.txt": linesWith({ 20: "b" }), "log.md": "b\n", [PLAN]: "b" });
  rmSync(b.path("x.txt"));
  await hookedAgent(b, "bee").start();
  odd.write({ "n.txt": linesWith({ 1: "odd" }), "logo.png": "\0odd", "both.txt": "odd", "x.txt": "odd" });
  rmSync(odd.path("old.txt"));

  const before = readAllFiles(project.root, a.root, odd.root);
  const { json } = await a.ok("worktrees list --json");
  expect(readAllFiles(project.root, a.root, odd.root)).toEqual(before);
  const byName = Object.fromEntries(json.worktrees.map((each) => [each.name, each]));
  expect(byName).toMatchObject({
    work: { path: project.root, branch: "main", outcome: "PASS", is_main: true, uncommitted: 0 },
    a: { branch: "a", is_current: true, upstream: { ref: "origin/main", ahead: 1, behind: 0 }, uncommitted: 4 },
    b: { agents: ["claude-bee"], outcome: expect.not.stringMatching(/PASS/) },
    "o d\né": { branch: null, is_locked: true, outcome: "UNKNOWN" },
    pages: { branch: "site", head: null, upstream: null },
  });
  expect(listConflicts(json).sort()).toEqual([
    "a+o d\né: both.txt,logo.png,n.txt,né w.txt",
    expect.stringMatching(/^(b\+o d\né|o d\né\+b): x.txt$/),
  ]);
  expect(json.warnings).toEqual([expect.stringContaining("gone is gone"), expect.stringContaining("pages shares no")]);
});

test("a merge that is resolved but not committed has settled its conflict, and a rebase keeps its branch", async () => {
  const project = await createProject({ "n.txt": linesWith() });
  project.commitAll();
  const [a, b] = ["a", "b"].map((name) => addWorktree(project, name));
  for (const [checkout, text] of [
    [project, "main"],
    [a, "a"],
    [b, "b"],
  ]) {
    checkout.write({ "n.txt": linesWith({ 1: text }) });
    checkout.git("commit", "-qam", text);
  }
  expect(() => a.git("merge", "main")).toThrow();
  expect(() => b.git("rebase", "main")).toThrow();
  const { json } = await project.ok("worktrees list --json");
  expect(json.worktrees.map(({ branch, operation }) => `${branch} ${operation}`)).toEqual([
    "main null",
    "a merge",
    "b rebase",
  ]);
  expect(listConflicts(json)).toEqual(["work+a: n.txt", "a+b: n.txt"]);
  expect(await project.cli("worktrees check main b")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("b has an unresolved conflict in n.txt"),
  });

  b.git("rebase", "--abort");
  a.write({ "n.txt": linesWith({ 1: "both" }) });
  a.git("add", "n.txt");
  expect(listConflicts((await project.ok("worktrees list --json")).json)).toEqual(["work+b: n.txt", "a+b: n.txt"]);
  expect(await project.cli("worktrees check a ../b")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Conflict: a and b, in n.txt."),
  });
  expect(await project.cli("worktrees check a main")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("no plan is sealed"),
  });
  expect(await project.cli("worktrees check c")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("work, a, b"),
  });
});

test("an agent is told once that its edit conflicts, and again if the conflict ends and returns", async () => {
  const project = await createProject({ "n.txt": linesWith(), "old.txt": linesWith({ 1: "old" }) });
  project.commitAll();
  const [a, b] = ["a", "b"].map((name) => addWorktree(project, name, { flags: ["-b", `feature/${name}`] }));
  const [ann, bob] = [hookedAgent(a, "ann"), hookedAgent(b, "bob")];
  const edit = async (replaced) => {
    const { refusal, context } = await ann.write("n.txt", linesWith(replaced));
    expect(refusal).toBeUndefined();
    return context;
  };
  expect((await bob.write("n.txt", linesWith({ 1: "bob" }))).context).toBeUndefined();
  expect(await edit({ 20: "ann" })).toBeUndefined();
  expect(await edit({ 1: "ann" })).toMatch(/n\.txt conflicts with the worktree b \(branch feature\/b, .*claude-bob/);
  expect(await edit({ 1: "ann again" })).toBeUndefined();
  expect(await edit({})).toBeUndefined();
  expect(
    (await ann.shell("sed -i 1s/1/ann/ n.txt && git -c user.name=a -c user.email=a@b commit -qam ann")).context,
  ).toMatch(/n\.txt conflicts/);

  // The person ends it on the other side, where no hook sees that.
  b.write({ "n.txt": linesWith({ 9: "person" }) });
  expect(await edit({ 1: "ann", 9: "ann" })).toMatch(/n\.txt conflicts/);

  b.git("mv", "old.txt", "new.txt");
  b.write({ "new.txt": linesWith({ 1: "renamed" }) });
  expect((await ann.write("old.txt", linesWith({ 1: "ann" }))).context).toMatch(/change to new\.txt conflicts/);
  expect((await ann.write("other.txt")).context).toBeUndefined();
});
