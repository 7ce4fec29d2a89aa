// Which repositories a user-level hook acts in.
import { renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { covers, FOR_USER } from "../../../client/hooks/covers";
import { isPerson } from "../../../daemon/app/hooks/seal-mark";
import { createProject } from "../../support/fixtures";
import { ONE_STEP } from "../../support/proving";

async function createSealed(options = {}) {
  const project = await createProject(ONE_STEP);
  project.commitAll();
  const seal = async (caller) => {
    const client = project.client(caller);
    await client.call("plan.verify", { baseline: false });
    await client.close();
  };
  await seal(options);
  const isCovered = (folder = ".") => covers(FOR_USER, project.path(folder), project.env);
  return {
    project,
    seal,
    isCovered,
    forgetMarks: () => rmSync(project.path("../state/repositories"), { recursive: true }),
  };
}

test.for([
  [{}, true],
  [{ agent: "a" }, false],
  [{ env: { CLAUDECODE: "1" } }, false],
  [{ env: { CLAUDECODE: "1", CLAUDE_CODE_SSE_PORT: "1" } }, true],
  [{ env: { CLAUDECODE: "1", CLAUDE_CODE_SSE_PORT: "1", CLAUDE_CODE_CHILD_SESSION: "1" } }, false],
  [{ env: { CODEX_THREAD_ID: "t" } }, false],
  [{ env: { GEMINI_CLI: "1" } }, false],
])("the caller %j is the person: %s", ([caller, expected]) => {
  expect(isPerson(caller)).toBe(expected);
});

test("the person's seal covers the worktrees, and no clone or folder that only claims to be one", async () => {
  const { project, isCovered, forgetMarks } = await createSealed();
  project.git("worktree", "add", "-q", "../tree");
  project.git("clone", "-q", ".", "../clone");
  project.write({
    "../as-tree/.git": project.read("../tree/.git"),
    "../as-main/.git": `gitdir: ${project.path(".git")}`,
    "../clone/.git/worktrees/claimed/gitdir": project.path(".git"),
  });
  const listCovered = () => ["work", "tree", "clone", "as-tree", "as-main"].filter((name) => isCovered(`../${name}`));
  expect(listCovered()).toEqual(["work", "tree"]);
  // As release 0.1.0 left it.
  forgetMarks();
  expect(listCovered()).toEqual(["work", "tree"]);
});

test("an agent's seal counts once the person has sealed too, and that follows a move", async () => {
  const { project, seal, isCovered } = await createSealed({ env: { CLAUDECODE: "1" } });
  expect(isCovered()).toBe(false);
  await seal({});
  await seal({ agent: "a" });
  renameSync(project.root, `${project.root}-moved`);
  project.root += "-moved";
  expect(isCovered()).toBe(true);
});

test("in the ledger of release 0.1.0 an agent's seal does not count", async () => {
  const { isCovered, forgetMarks } = await createSealed({ agent: "a" });
  forgetMarks();
  expect(isCovered()).toBe(false);
});
