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

test("two changes that pass alone and break together are named, and the bystanders are not", async () => {
  const known = testsOf({ red: "false" });
  const project = await sealedAdder({ ...MENDED, "test/known.test.js": known });
  await project.ok("tests known");
  const [a, b, c] = ["a", "b", "c"].map((name) => addWorktree(project, name));
  a.write({ "add.js": "exports.add = (a, b) => Math.abs(a + b);" });
  c.write({ "notes.md": "c" });
  expect(await checked(project)).toEqual([0]);
  const { worktrees } = (await a.ok("worktrees list --json")).json;
  expect(worktrees.map(({ outcome }) => outcome)).not.toContain("PASS");

  b.write({ "test/minus.test.js": testsOf({ minus: "add(-2, 1) === -1" }) });
  const before = readAllFiles(project.root, a.root, b.root, c.root);
  expect(await checked(a)).toEqual([1, "a+b: test/minus.test.js: minus"]);
  expect(readAllFiles(project.root, a.root, b.root, c.root)).toEqual(before);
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
});

test("with the daemon, a failure that does not repeat is put down to nobody", async () => {
  const project = await createProject({}, { daemon: true });
  project.write({ [PLAN]: planOf(shell(`! mkdir "$HOME/once"`)) });
  project.commitAll();
  await project.ok("plan verify --no-baseline");
  expect(await checked(project)).toEqual([3, expect.stringMatching(/^flaky/)]);
});
