import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { MENDED, NODE_TEST, SEALED_TESTS, sealedAdder, TESTS, testsOf } from "../support/adder";
import { createProject, PLAN, planOf } from "../support/fixtures";
import { addWorktree, readAllFiles } from "../support/merging";
import { shell } from "../support/proving";

/** Gives the exit code, then each cause with its tests, or the reason. */
async function checked(checkout, names = ""): Promise<string[]> {
  const { code, json } = await checkout.cli(`worktrees check --json ${names}`.trim());
  const causes = json.failures.map(
    ({ worktrees, tests, is_protected_form }) =>
      `${worktrees.join("+")}: ${tests}${is_protected_form ? " (protected)" : ""}`,
  );
  return [code, ...causes, ...(json.reason ? [json.reason] : [])];
}

test("a merge passes with its known failures excused, and proves no checkout", async () => {
  const project = await sealedAdder();
  await project.ok("tests known");
  addWorktree(project, "a").write({ "notes.md": "a" });
  expect((await project.ok("worktrees check")).stdout).toBe(
    "PASS: work and a pass together, but for 1 known failure.\n",
  );
  const { worktrees } = (await project.ok("worktrees list --json")).json;
  expect(worktrees.map(({ outcome }) => outcome)).toEqual(["UNKNOWN", "UNKNOWN"]);
});

test("two changes that pass alone and break together are named, and the bystander is not", async () => {
  const project = await createProject({ [PLAN]: planOf(shell("! { test -e a.txt && test -e b.txt; }")) });
  project.commitAll();
  await project.ok("plan verify --no-baseline");
  const [a, b] = ["a", "b"].map((name) => addWorktree(project, name));
  project.write({ "notes.md": "a bystander" });
  a.write({ "a.txt": "" });
  b.write({ "b.txt": "" });
  b.git("add", "b.txt");
  const before = readAllFiles(project.root, a.root, b.root);
  expect(await checked(a)).toEqual([1, expect.stringMatching(/^a\+b: .*test -e a.txt/)]);
  expect(readAllFiles(project.root, a.root, b.root)).toEqual(before);
});

test("a protected test binds the merge until the person accepts its change", async () => {
  const project = await sealedAdder(MENDED);
  const [a, b] = ["a", "b"].map((name) => addWorktree(project, name));
  a.write({ "add.js": "exports.add = (a, b) => a + 2 * b;" });
  rmSync(a.path(TESTS));
  a.write({ "test/other.test.js": testsOf({ other: "true" }) });
  expect(await checked(project, "a b")).toEqual([1, `a: ${TESTS}: adds (protected)`]);

  a.write({ [TESTS]: testsOf({ ...SEALED_TESTS, adds: "add(1, 2) === 5" }) });
  const [change] = (await a.cli("audit --json")).json.test_changes;
  await a.ok(`tests accept ${change.id}`);
  expect(await checked(b)).toEqual([0]);
});

test("the packages of one checkout serve the merge, whose own code is loaded, also beside the workspace", async () => {
  const project = await createProject({
    ".gitignore": "node_modules\n",
    "lib/index.js": "module.exports = 1;",
    "node_modules/left/index.js": "module.exports = 1;",
    "package-lock.json": "1",
    "package.json": { dependencies: { left: "1", lib: "1" } },
    [`app/${PLAN}`]: planOf(NODE_TEST),
    "app/sum.test.js": `require("node:test")("sum", () => require("assert").equal(require("left") + require("lib"), 2));`,
  });
  symlinkSync(project.path("lib"), project.path("node_modules/lib"));
  project.commitAll();
  await project.ok("plan verify app");
  const a = addWorktree(project, "a", { at: ".claude/worktrees/a", folder: "app" });
  a.write({ "../lib/index.js": "module.exports = 2;" });
  expect(await checked(a, "a")).toEqual([1, "a: sum.test.js: sum"]);

  a.write({ "../lib/index.js": "module.exports = 1;", "../package-lock.json": "2" });
  expect(await checked(a)).toEqual([3, expect.stringContaining("packages of the merged package-lock.json")]);

  const real = `require("node:test")("real", () => require(${JSON.stringify(project.path("lib"))}));`;
  a.write({ "../package-lock.json": "1", "real.test.js": real });
  expect(await checked(a)).toEqual([3, expect.stringContaining("belongs to another checkout")]);

  rmSync(project.path("node_modules"), { recursive: true });
  expect(await checked(a, "main")).toEqual([3, expect.stringContaining("no checkout has the project's packages")]);
});

test("with the daemon, a failure that does not repeat is put down to nobody", async () => {
  const project = await createProject({}, { daemon: true });
  project.write({ [PLAN]: planOf(shell(`! mkdir "$HOME/once"`)) });
  project.commitAll();
  await project.ok("plan verify --no-baseline");
  expect(await checked(project)).toEqual([3, expect.stringMatching(/^flaky/)]);
});
