// The rules for macOS and for network volumes, with the platform passed in.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, closeSync, rmSync, utimesSync, writeSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { watchWithChokidar } from "../../daemon/app/watcher/chokidar";
import { chooseBackend } from "../../daemon/app/watcher/choose-backend";
import { watchRecursively } from "../../daemon/app/watcher/recursive";
import { openOutputPipe, watchForEnd } from "../../daemon/base/process/output-pipe";
import { withDatabase } from "../../daemon/storage/ledger/database";
import { claimForMachine, isNetworkVolume } from "../../shared/location/network-volume";
import { identifyProcess, isAlive } from "../../shared/processes";
import { createProject, eventually } from "../support/fixtures";

test("on macOS a pipe's data and end are found with no word from the kernel", async () => {
  const pipe = await openOutputPipe((await createProject()).root);
  const chunks = [];
  pipe.reader.on("data", (chunk) => chunks.push(String(chunk)));
  pipe.reader._handle.readStop();
  watchForEnd(pipe, "darwin");
  writeSync(pipe.writeEnd, "last words");
  closeSync(pipe.writeEnd);
  await once(pipe.reader, "close");
  expect(chunks).toEqual(["last words"]);
});

test("on macOS ps tells a process from an earlier one with its pid", async () => {
  const child = spawn("cat");
  const id = identifyProcess(child.pid, "darwin");
  expect(id.started).toMatch(/^\d{10}$/);
  expect([isAlive(id, "darwin"), isAlive({ ...id, started: "1" }, "darwin")]).toEqual([true, false]);
  child.stdin.end();
  await once(child, "exit");
  expect(isAlive(id, "darwin")).toBe(false);
});

test("the ledger asks for a flush of the drive's cache", async () => {
  const path = (await createProject()).path("ledger.db");
  expect(withDatabase(path, (db) => db.get("PRAGMA fullfsync"))).toEqual({ fullfsync: 1 });
});

test.each([
  [1000, "linux", "chokidar"],
  [1001, "linux", "folders"],
  [20_000, "darwin", "chokidar"],
  [20_001, "darwin", "recursive"],
])("%d files on %s are watched by %s", (files, platform, backend) => {
  expect(chooseBackend(files, platform)).toBe(backend);
});

test.each([
  ["chokidar on Linux", (root, observer) => watchWithChokidar(root, observer, "linux")],
  ["chokidar on macOS", (root, observer) => watchWithChokidar(root, observer, "darwin")],
  ["one recursive watch", watchRecursively],
])("%s sees a chmod and a removal, but nothing that is ignored", async (_, watch) => {
  const project = await createProject({ "in/src/a.ts": "", "in/src/b.ts": "", "in/build/c.js": "" });
  for (const file of ["in/src/a.ts", "in/build/c.js"]) utimesSync(project.path(file), 2000, 1000);
  const changes = [];
  const observer = { isIgnored: (path) => path === "build", countEvent() {}, fail() {} };
  const watcher = await watch(project.path("in"), { ...observer, report: (change) => changes.push(change) });
  onTestFinished(() => watcher.close());
  for (const file of ["in/build/c.js", "in/src/a.ts"]) chmodSync(project.path(file), 0o755);
  await eventually(() => expect(changes).toContainEqual({ path: "src/a.ts", change: "modified" }));
  rmSync(project.path("in/src/b.ts"));
  await eventually(() => expect(changes).toContainEqual({ path: "src/b.ts", change: "removed" }));
  expect(changes.filter(({ path }) => path.startsWith("build"))).toEqual([]);
});

test.each([
  [0x6969, "linux", true],
  [0xff534d42 | 0, "linux", true],
  [0xef53, "linux", false],
  [2, "linux", false],
  [2, "darwin", true],
  [26, "darwin", false],
])("volume type %d on %s is a network's: %s", (type, platform, isNetwork) => {
  expect(isNetworkVolume(type, platform)).toBe(isNetwork);
});

test("state on a network volume is one machine's, until it is taken over", async () => {
  const project = await createProject();
  for (const machine of ["desk", "desk"]) claimForMachine(project.root, machine);
  expect(() => claimForMachine(project.root, "laptop")).toThrow("in use by the machine desk");
  rmSync(project.path("machine"));
  claimForMachine(project.root, "laptop");
  expect(() => claimForMachine(project.root, "desk")).toThrow("in use by the machine laptop");
});
