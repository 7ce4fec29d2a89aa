import { mkdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { listRepositoryWorkspaces } from "../../../../daemon/state/context/repository-workspaces";
import { Services } from "../../../../daemon/state/context/services";
import { locateWorkspace } from "../../../../shared/location/workspace";
import { createProject } from "../../../support/fixtures";

async function createRepository() {
  const project = await createProject({ "app/a.txt": "a" });
  const base = realpathSync(project.base);
  const git = (folder, line) => project.git("-C", join(base, folder), ...line.split(" "));
  const main = relative(base, project.root);
  for (const line of ["init -q -b main", "add -A", "commit -qm first"]) git(main, line);
  const locate = (folder) => locateWorkspace(join(base, folder), project.env);
  const use = async (folder) => {
    const services = new Services(locate(folder), undefined);
    services.ledger.state();
    await services.close();
  };
  const list = (folder) =>
    listRepositoryWorkspaces(locate(folder)).map(({ workspace, branch, isMain, isHere, hasState, removedMs }) =>
      [
        relative(base, workspace.root),
        branch,
        isMain && "main",
        isHere && "here",
        hasState && "used",
        removedMs && "gone",
      ]
        .filter(Boolean)
        .join(" "),
    );
  return { base, main, git, use, list };
}

test("a repository remembers its worktrees through moves and removals", async () => {
  const { base, main, git, use, list } = await createRepository();
  expect(list(main)).toEqual([`${main} main main here`]);
  for (const name of ["w1", "w2", "w3"]) git(main, `worktree add -q ../${name} -b ${name}`);
  await use("w1");
  await use("w2");
  expect(list("w2")).toEqual([`${main} main main`, "w1 w1 used", "w2 w2 here used", "w3 w3"]);

  git(main, "worktree move ../w2 ../w4");
  git(main, "worktree remove --force ../w1");
  git(main, "worktree add -q ../w1 -b again");
  rmSync(join(base, "w3"), { recursive: true });
  expect(list(main).slice(1)).toEqual(["w1 again", "w4 w2 used", "w1 w1 used gone"]);

  renameSync(join(base, "w4"), join(base, "w5"));
  await use("w5");
  expect(list(main).slice(1)).toEqual(["w1 again", "w5 w2 used", "w1 w1 used gone"]);
});

test("a workspace in a subfolder has the same folder of each checkout beside it", async () => {
  const { main, git, list } = await createRepository();
  git(main, "worktree add -q --detach ../w1");
  expect(list("w1/app")).toEqual([`${main}/app main main`, "w1/app here"]);
});

test.each(["bare.git", "bare/.git"])("the worktrees of the bare repository %s find each other", async (bare) => {
  const { base, main, git, use, list } = await createRepository();
  mkdirSync(join(base, "bare"));
  git(".", `clone -q --bare ${main} ${bare}`);
  for (const name of ["w1", "w2"]) git(bare, `worktree add -q ${join(base, name)} -b ${name}`);
  await use("w2");
  rmSync(join(base, "w2"), { recursive: true });
  expect(list("w1")).toEqual(["w1 w1 here", "w2 w2 used gone"]);
});
