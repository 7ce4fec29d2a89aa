import { execSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { readCurrentBranch, readWorkTreeTop, resolveCommit } from "../../../../daemon/storage/workspace/git";
import { readPlainRepository } from "../../../../daemon/storage/workspace/plain-repository";
import { createProject } from "../../../support/fixtures";

/** What is done to a repository with one commit, the folder that is then asked about, and whether files answer. */
test.for([
  ["true", ".", true],
  ["true", "sub", true],
  ["ln -s work/sub ../link", "../link", true],
  ["git switch -q --detach", ".", true],
  ["git switch -qc fix/v1.2; git tag fix/v1.2", ".", true],
  ["git switch -q --orphan new", ".", true],
  ["git pack-refs --all", ".", true],
  ["rm -rf .git", "sub", true],
  ["git switch -qc größe; git tag größe", ".", false],
  ["git symbolic-ref refs/heads/alias refs/heads/main; git symbolic-ref HEAD refs/heads/alias", ".", false],
  ["ln -sf refs/heads/main .git/HEAD", ".", false],
  ["echo damaged > .git/HEAD", ".", false],
  [": > .git/refs/heads/main", ".", false],
  ["rm -rf .git/objects", ".", false],
  ["git config core.bare true", ".", false],
  ["git config core.worktree ../sub", "sub", false],
  ["git worktree add -q inner", "inner", false],
  ["git init -q --bare sub", "sub", false],
  ["mkdir sub/.git", "sub", true],
  ["true", ".git/refs", false],
])("after `%s`, the answers for %s are git's own", async ([line, place, isFromFiles]) => {
  const project = await createProject({ "sub/a": "a" });
  project.commitAll();
  execSync(line, { cwd: project.root, env: project.env });
  const cwd = project.path(place);
  const ask = (...args) => {
    const { status, stdout } = spawnSync("git", args, { cwd, env: project.env, encoding: "utf8" });
    return status === 0 ? stdout.trim() : null;
  };
  expect(readPlainRepository(cwd) !== undefined).toBe(isFromFiles);
  expect([readCurrentBranch(cwd), resolveCommit(cwd, "HEAD"), readWorkTreeTop(cwd)]).toEqual([
    ask("branch", "--show-current") || null,
    ask("rev-parse", "--verify", "--quiet", "HEAD"),
    ask("rev-parse", "--show-toplevel"),
  ]);
});
