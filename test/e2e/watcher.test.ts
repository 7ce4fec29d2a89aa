import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { collectEvents, statusOf, whileSuspended } from "../support/daemon";
import { createProject, eventually, nodeCheck, PLAN, planOf, processesOf } from "../support/fixtures";
import { requireProgram } from "../support/programs";
import { CLI } from "../support/project.mjs";

const FILES = {
  [PLAN]: planOf(nodeCheck("")),
  ".gitignore": "*.log\nbuild/\n",
  "src/a.ts": "",
  "src/src": "",
  "lib/deep/b.ts": "",
};

const watcherBecomes = (project, fields) =>
  eventually(async () => (await statusOf(project)).watcher).toMatchObject(fields);

async function prove(project) {
  const client = project.client();
  await client.call("plan.verify", { baseline: false });
  await client.call("audit", {});
  expect((await client.call("doctor", {})).assessment.outcome).toBe("PASS");
}

async function watched(backend, prepare = (_) => {}) {
  const project = await createProject(FILES);
  project.commitAll();
  prepare(project);
  if (backend === "folders") {
    // Files that git tracks are counted whether they are on disk or not, which spares writing 20,000.
    const blob = project.git("rev-parse", "HEAD:src/a.ts");
    const input = Array.from({ length: 20_001 }, (_, index) => `100644 ${blob}\tmany/${index}\n`).join("");
    await project.ok("update-index --index-info", { program: ["git"], input });
  }
  await project.ok("supervisor start");
  await watcherBecomes(project, { state: "watching", backend });
  return { project, ...(await collectEvents(project)) };
}

describe.for(["chokidar", "folders"])("the %s backend", (backend) => {
  test("turns edits into events", async () => {
    const { project, seen } = await watched(backend);
    for (const [edit, path, change] of [
      [() => project.write({ "src/a.ts": "1" }), "src/a.ts", "modified"],
      [() => project.write({ "new/er/café.ts": "" }), "new/er/café.ts", "added"],
      [() => fs.renameSync(project.path("src/a.ts"), project.path("src/c.ts")), "src/c.ts", "added"],
      [() => {}, "src/a.ts", "removed"],
      [() => fs.rmSync(project.path("src/src")), "src/src", "removed"],
      [() => fs.rmSync(project.path("lib"), { recursive: true }), "lib/deep/b.ts", "removed"],
      [() => project.write({ "lib/deep/again.ts": "" }), "lib/deep/again.ts", "added"],
    ]) {
      edit();
      await seen("file.changed", { path, change });
    }
    expect((await project.ok("doctor --health")).json.supervisor.health.status).toBe("healthy");
  });

  test("notices a stale proof, and names the file", async () => {
    const { project, seen, events } = await watched(backend);
    await prove(project);
    project.write({ "src/a.ts": "1" });
    await seen("proof.stale", { paths: ["src/a.ts"] });
    events.length = 0;
    project.write({ "src/a.ts": "" });
    await seen("verdict.changed", { outcome: "PASS" });
  });

  test("sees a change of mode, and a tracked file that .gitignore matches", async () => {
    const { project, seen, dataOf } = await watched(backend, (project) => {
      project.write({ "build/kept.js": "" });
      project.git("add", "--force", "build/kept.js");
      fs.utimesSync(project.path("src/a.ts"), 2000, 1000);
    });
    fs.chmodSync(project.path("src/a.ts"), 0o755);
    await seen("file.changed", { path: "src/a.ts", change: "modified" });
    project.write({ "build/other.js": "", "build/kept.js": "1" });
    await seen("file.changed", { path: "build/kept.js" });
    expect(dataOf("file.changed").map(({ path }) => path)).not.toContain("build/other.js");
  });

  test("is silent about ignored files, nested worktrees and git's own churn", async () => {
    const { project, seen, dataOf } = await watched(backend, (project) =>
      project.git("worktree", "add", "-q", "trees/old"),
    );
    fs.mkdirSync(project.path("trees/new"));
    project.write({ first: "" });
    await seen("file.changed", { path: "first" });
    project.git("worktree", "add", "-q", "trees/new");
    for (let round = 0; round < 200; round++) {
      project.write({ ".git/index.lock": "" });
      fs.rmSync(project.path(".git/index.lock"));
    }
    for (const path of ["src/x.log", "build/x", "node_modules/x/y", "trees/old/x", "trees/new/x"])
      project.write({ [path]: "" });
    for (const path of ["next", "last"]) {
      project.write({ [path]: "" });
      await seen("file.changed", { path });
    }
    expect(new Set(dataOf("file.changed").map(({ path }) => path))).toEqual(new Set(["first", "next", "last"]));
  });

  test.runIf(process.platform === "linux")("shows lost events as degraded, scans, and recovers", async (context) => {
    const queueSize = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
    context.skip(queueSize > 100_000, "the kernel's queue is too long to fill");
    const { project, seen } = await watched(backend);
    await prove(project);
    await whileSuspended((await statusOf(project)).pid, () => {
      // The kernel merges an event with the one before it, so two files take turns.
      const files = ["a.log", "b.log"].map((name) => fs.openSync(project.path(name), "w"));
      for (let count = 0; count < queueSize + 1000; count++) fs.writeSync(files[count % 2], "x");
      for (const file of files) fs.closeSync(file);
      project.write({ "unseen/c.ts": "" });
    });
    await seen("watcher.degraded");
    await seen("proof.stale", { paths: ["unseen/c.ts"] });
    await seen("watcher.recovered");
    expect((await statusOf(project)).watcher).toMatchObject({
      state: "watching",
      last_degraded_at: expect.any(String),
    });
    project.write({ "unseen/c.ts": "1" });
    await seen("file.changed", { path: "unseen/c.ts", change: "modified" });
  });
});

test("a change to .gitignore takes effect", async () => {
  const { project, dataOf } = await watched("chokidar");
  project.write({ ".gitignore": "" });
  await eventually(() => {
    fs.appendFileSync(project.path("a.log"), "x");
    return dataOf("file.changed").map(({ path }) => path);
  }).toContain("a.log");
});

test("a lack of watches shows as degraded, and a stale proof is still noticed", async (context) => {
  // The limit is lowered only inside a private user namespace.
  const limited = ["unshare", "-Ur", "sh", "-c", 'echo 1 > /proc/sys/user/max_inotify_watches && exec "$@"', "sh"];
  requireProgram(context, [...limited, "true"]);
  const project = await createProject(FILES);
  const daemon = project.spawn("supervisor start --foreground", { program: [...limited, process.execPath, CLI] });
  await daemon.printed(/"running": true/);
  await watcherBecomes(project, { state: "degraded", problem: expect.stringContaining("fs.inotify") });
  const { code, json } = await project.cli("doctor --health");
  expect([code, json.supervisor.health.problems]).toMatchObject([1, [{ code: "watcher_degraded" }]]);
  await prove(project);
  const { seen } = await collectEvents(project);
  project.write({ "lib/deep/b.ts": "1" });
  await seen("proof.stale", { paths: ["lib/deep/b.ts"] });
});

test("doctor starts no daemon, and --health judges the machinery, not the work", async () => {
  const project = await createProject(FILES);
  const { code, json } = await project.cli("doctor --health");
  expect([code, json.supervisor.health.problems]).toMatchObject([1, [{ code: "daemon_stopped" }]]);
  expect(processesOf(project)).toEqual([]);
  await project.ok("supervisor start");
  expect([(await project.cli("doctor")).code, (await project.cli("doctor --health")).code]).toEqual([3, 0]);
});
