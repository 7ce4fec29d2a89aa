import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Ledger } from "../../daemon/storage/ledger/ledger";
import { unfinishedRollback } from "../../daemon/workflow/snapshots/unfinished";
import { archivesOf, pausingAtRename, remove, SNAPSHOTS, treeOf } from "../daemon/workflow/snapshots/support";
import { killDaemon } from "../support/daemon";
import { createProject, inBothModes } from "../support/fixtures";

/** A project that has moved on from its snapshot, in every way that a rollback must put back. */
async function movedOn(daemon) {
  const project = await createProject({ ".gitignore": "old.log\n", a: "1", "dir/b": "1", m: "1", z: "1" });
  const pause = pausingAtRename(project);
  if (daemon) await project.ok("supervisor start");
  // Only what is paused or killed needs a process of its own.
  const { NODE_OPTIONS, ...others } = project.env;
  Object.assign(project, { env: others, isWarm: true });
  const start = (command) => project.spawn(command, { env: { NODE_OPTIONS } });
  await project.ok("snapshot");
  const saved = treeOf(project);
  remove(project, "dir", "z");
  project.write({ ".gitignore": "new.log\n", "new.log": "ignored", a: "2", m: "2", "z/inner": "2", added: "2" });
  symlinkSync("z", project.path("dir"));
  const present = treeOf(project);

  async function killAt(ending, command) {
    pause.arm(ending);
    const running = start(command);
    await pause.reached();
    if (daemon) await killDaemon(project);
    else running.child.kill("SIGKILL");
    expect((await running.done).code).not.toBe(0);
  }
  return { project, start, pause, killAt, present, rolledBack: { ...saved, "new.log": present["new.log"] } };
}

inBothModes((_create, daemon) => {
  test("a killed rollback blocks others until it is finished", async () => {
    const { project, killAt, rolledBack } = await movedOn(daemon);
    await killAt("/m", "rollback");
    expect([project.read("a"), project.read("m")]).toEqual(["1", "2"]);
    for (const command of ["snapshot", "rollback"]) {
      expect(await project.cli(command)).toMatchObject({ code: 2, stderr: expect.stringContaining("--finish") });
    }
    await project.ok("rollback --finish");
    expect(treeOf(project)).toEqual(rolledBack);
    await project.ok("snapshot");
  });

  test("a killed rollback is undone, and an edit made since is kept in a snapshot", async () => {
    const { project, killAt, present } = await movedOn(daemon);
    await killAt("/m", "rollback");
    project.write({ a: "after the crash" });
    const { json } = await project.ok("rollback --undo --json");
    expect(treeOf(project)).toEqual(present);
    await project.ok(["rollback", "--to", json.backup]);
    expect(project.read("a")).toBe("after the crash");
  });

  test("a second rollback waits for the first", async () => {
    const { project, start, pause, rolledBack } = await movedOn(daemon);
    pause.arm("/m");
    const first = start("rollback");
    await pause.reached();
    const second = start("rollback");
    await second.printed(/another snapshot or rollback is running/);
    pause.resume();
    expect((await first.done).code).toBe(0);
    expect((await second.done).stdout).toContain("Nothing differed");
    expect(treeOf(project)).toEqual(rolledBack);
  });
});

test("an undo that is killed too can still be finished", async () => {
  const { project, killAt, rolledBack } = await movedOn(false);
  await killAt("/z", "rollback");
  await killAt("/m", "rollback --undo");
  await project.ok("rollback --finish");
  expect(treeOf(project)).toEqual(rolledBack);
});

test.each(["snapshot", "rollback"])("a %s killed while it writes its archive leaves no trace", async (command) => {
  const { project, killAt, present, rolledBack } = await movedOn(false);
  await killAt(".zip", command);
  expect(archivesOf(project)).toHaveLength(1);
  expect(treeOf(project)).toEqual(present);
  await project.ok("rollback");
  expect(treeOf(project)).toEqual(rolledBack);
});

test("a killed rollback whose archives are gone can be abandoned", async () => {
  const { project, killAt } = await movedOn(false);
  await killAt("/m", "rollback");
  remove(project, SNAPSHOTS);
  const mixed = treeOf(project);
  expect(await project.cli("rollback --undo")).toMatchObject({ code: 1, stderr: expect.stringContaining("--abandon") });
  await project.ok("rollback --abandon");
  await project.ok("snapshot");
  expect(treeOf(project)).toEqual(mixed);
});

test.each([
  ["its backup", ".zip", "changed_meanwhile"],
  ["its first change", "/a", "rollback_unfinished"],
])("a rollback stops at a file that was edited after %s", async (_when, ending, code) => {
  const { project, start, pause } = await movedOn(false);
  pause.arm(ending);
  const running = start("rollback --json");
  await pause.reached();
  project.write({ m: "typed meanwhile" });
  pause.resume();
  expect((await running.done).json.code).toBe(code);
  expect(project.read("m")).toBe("typed meanwhile");
});

test("a rollback is reported as unfinished only once its process has died", async () => {
  const { project, start, pause } = await movedOn(false);
  const { workspace } = project.client();
  const services = { workspace, ledger: new Ledger(workspace, undefined) };
  pause.arm("/m");
  const running = start("rollback");
  await pause.reached();
  expect(unfinishedRollback(services)).toBeUndefined();
  running.child.kill("SIGKILL");
  await running.done;
  expect(unfinishedRollback(services)).toMatch(/^the rollback to snapshot-.* was interrupted.*--finish.*--undo\.$/);
  expect((await project.cli("doctor --health")).stdout).toContain("rollback_unfinished");
  await project.ok("rollback --undo");
  expect(unfinishedRollback(services)).toBeUndefined();
  services.ledger.close();
});
