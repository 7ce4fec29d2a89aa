import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import {
  ended,
  finishCheck,
  isRunning,
  killDaemon,
  statusOf,
  WAITING_PLAN,
  waitingPids,
  whileSuspended,
} from "../support/daemon";
import { createProject, eventually, processesOf, SETTINGS } from "../support/fixtures";
import { copyPackage } from "../support/package-copy";
import { requireProgram } from "../support/programs";
import { REPOSITORY } from "../support/project.mjs";

const withDaemon = (files = {}) => createProject(files, { daemon: true });
const start = async (project, options?) => (await project.ok("supervisor start", options)).json;

/** Removes a folder in which the daemon may be writing. rmSync's own retries do not look for new files. */
function removeTree(path, triesLeft = 10) {
  try {
    fs.rmSync(path, { recursive: true });
  } catch (error) {
    if (error.code !== "ENOTEMPTY" || triesLeft === 0) throw error;
    removeTree(path, triesLeft - 1);
  }
}

describe("start", () => {
  test("returns once the socket answers, and a second start finds the same daemon", async () => {
    const project = await createProject();
    expect(await project.cli("supervisor status")).toMatchObject({ code: 1 });
    const { pid, socket } = await start(project);
    expect(await statusOf(project)).toMatchObject({ running: true, pid, socket });
    expect((await start(project)).pid).toBe(pid);
    expect((await project.ok("supervisor stop")).json.pid).toBe(pid);
    expect([isRunning(pid), fs.existsSync(socket)]).toEqual([false, false]);
    expect((await project.ok("supervisor stop")).json.pid).toBeUndefined();
  });

  test("--profile and --mode last as long as the daemon, and rewrite no settings file", async () => {
    const settings = '{ "mode":"serial" }\r\n';
    const project = await createProject({ [SETTINGS]: settings });
    await project.ok("supervisor start --profile strict --mode parallel-warn");
    expect(await start(project)).toMatchObject({ profile: "strict", mode: "parallel-warn" });
    const asAgent = await project.cli("supervisor start --mode serial", { env: { PLAN_AUDITOR_AGENT: "a" } });
    expect([asAgent.code, asAgent.json.code]).toEqual([2, "operator_only"]);
    await project.ok("supervisor stop");
    expect(await start(project)).toMatchObject({ profile: "standard", mode: "serial" });
    expect(project.read(SETTINGS)).toBe(settings);
  });

  test("parallel starts leave one daemon", async () => {
    const project = await createProject();
    const started = await Promise.all(Array.from({ length: 8 }, () => start(project)));
    expect(new Set(started.map(({ pid }) => pid)).size).toBe(1);
    if (process.platform === "linux") await eventually(() => processesOf(project)).toHaveLength(1);
  });

  test("starts that race with stops all succeed", async () => {
    const project = await withDaemon();
    await Promise.all(
      ["stop", "start", "stop", "start", "start", "stop"].map((verb) => project.ok(`supervisor ${verb}`)),
    );
    expect((await start(project)).running).toBe(true);
    if (process.platform === "linux") await eventually(() => processesOf(project)).toHaveLength(1);
  });

  test("recovers unaided after kill -9", async () => {
    const project = await withDaemon();
    const pid = await killDaemon(project);
    expect(await statusOf(project)).toMatchObject({ running: false, state: "stale" });
    const next = await start(project);
    expect(next.running).toBe(true);
    expect(next.pid).not.toBe(pid);
  });

  test("a torn pid file blocks neither stop nor start", async () => {
    const project = await withDaemon();
    await killDaemon(project);
    fs.writeFileSync(join(project.client().workspace.stateDir, "daemon.json"), '{"pid":');
    await project.ok("supervisor stop");
    expect((await start(project)).running).toBe(true);
  });

  test("reports the real cause when the daemon cannot start", async () => {
    const project = await createProject({ [SETTINGS]: { mode: "sideways" } });
    const { code, json } = await project.cli("supervisor start");
    expect([code, json.code]).toEqual([2, "invalid_settings"]);
    expect((await statusOf(project)).state).toBe("stopped");
  });

  test.for(["SIGTERM", "SIGINT", "stop"])("--foreground is the daemon, and exits 0 on %s", async (how) => {
    const project = await createProject();
    const daemon = project.spawn("supervisor start --foreground --mode parallel-warn");
    await daemon.printed(/"running": true/);
    expect(await statusOf(project)).toMatchObject({ pid: daemon.child.pid, mode: "parallel-warn" });
    if (how === "stop") await project.ok("supervisor stop");
    else daemon.child.kill(how);
    expect((await daemon.done).code).toBe(0);
    expect((await statusOf(project)).state).toBe("stopped");
  });

  test("a newer ledger is refused untouched, and the daemon lives to say so", async () => {
    const project = await createProject();
    await project.ok("agents register a");
    const ledger = join(project.client().workspace.stateDir, "ledger.db");
    const database = new Sqlite(ledger);
    database.pragma("user_version = 999");
    database.close();
    const before = fs.readFileSync(ledger);
    const { pid } = await start(project);
    expect((await project.cli("agents heartbeat a")).json).toMatchObject({
      code: "ledger_too_new",
      hint: expect.stringContaining("Upgrade"),
    });
    expect((await project.cli("doctor --health")).code).toBe(2);
    expect((await project.ok("supervisor stop")).json.pid).toBe(pid);
    expect(fs.readFileSync(ledger).equals(before)).toBe(true);
  });
});

describe("stop", () => {
  test.for(["stop", "kill -9"])("%s leaves nothing of a running check, and the audit is unknown", async (how) => {
    const project = await withDaemon(WAITING_PLAN);
    await project.ok("plan verify --no-baseline");
    const audit = project.spawn("audit");
    const pids = await waitingPids(project);
    await (how === "stop" ? project.ok("supervisor stop") : killDaemon(project));
    await ended(...pids);
    expect((await audit.done).code).toBe(3);
    finishCheck(project);
    await project.ok("audit");
  });

  test("ends a daemon that is suspended", async () => {
    const project = await withDaemon();
    const { pid } = await statusOf(project);
    await whileSuspended(pid, async () => {
      expect((await project.ok("supervisor stop")).json.pid).toBe(pid);
      expect(isRunning(pid)).toBe(false);
    });
  });
});

describe("a running daemon", () => {
  const upheavals = {
    "its workspace is deleted": ({ root }) => removeTree(root),
    "its workspace is replaced": ({ root }) => {
      fs.renameSync(root, `${root}-old`);
      fs.mkdirSync(root);
    },
    "its state folder is deleted": ({ stateDir }) => removeTree(stateDir),
    "its state folder is replaced": ({ stateDir }) => {
      fs.renameSync(stateDir, `${stateDir}-old`);
      fs.cpSync(`${stateDir}-old`, stateDir, { recursive: true });
    },
  };
  test.for(Object.keys(upheavals))("exits, and ends its checks, when %s", async (what) => {
    const project = await withDaemon(WAITING_PLAN);
    const client = project.client();
    const { pid } = await statusOf(project);
    await client.call("plan.verify", { baseline: false });
    const audit = client.call("audit", {}).catch(({ code }) => code);
    const pids = await waitingPids(project);
    upheavals[what](client.workspace);
    await ended(pid, ...pids);
    expect(await audit).toBe("daemon_lost");
  });

  test("is replaced by a start that comes right after its state folder was deleted", async () => {
    const project = await withDaemon();
    const client = project.client();
    const { pid } = await statusOf(project);
    removeTree(client.workspace.stateDir);
    const started = await client.start();
    await ended(pid);
    expect(await statusOf(project)).toMatchObject({ running: true, pid: started.pid });
  });

  test("makes way when its workspace is moved, and the claims move along", async () => {
    const project = await withDaemon();
    await project.ok("agents register a");
    await project.ok("agents claim a x");
    const { pid } = await statusOf(project);
    fs.renameSync(project.root, `${project.root}-moved`);
    project.root += "-moved";
    expect((await start(project)).workspace).toBe(project.root);
    await ended(pid);
    expect((await project.ok("agents list")).json.agents).toMatchObject([{ owned_files: ["x"] }]);
  });

  test("does not answer for a git worktree inside its workspace", async () => {
    const project = await withDaemon({ [SETTINGS]: {} });
    project.commitAll();
    project.git("worktree", "add", "-q", "trees/other");
    const cwd = project.path("trees/other");
    expect((await project.cli("supervisor status", { cwd })).json).toMatchObject({ running: false, workspace: cwd });
  });

  test("listens again when its socket is deleted", async () => {
    const project = await withDaemon();
    const { pid, socket } = await statusOf(project);
    removeTree(dirname(socket));
    expect((await start(project)).pid).toBe(pid);
  });

  test.runIf(process.platform === "linux")("uses almost no processor time when idle", async () => {
    const project = await withDaemon(WAITING_PLAN);
    await project.ok("plan verify --no-baseline");
    await project.ok("agents register a");
    const { pid } = await statusOf(project);
    const ticks = () => {
      const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
      return Number(fields[11]) + Number(fields[12]);
    };
    // A tick is 10 ms. The first seconds may still hold the work of starting.
    await eventually(async () => {
      const before = ticks();
      await delay(1500);
      return ticks() - before;
    }).toBeLessThan(8);
  });

  test("logs its calls, which `logs` shows and follows", async () => {
    const project = await createProject();
    expect((await project.ok("supervisor logs")).stdout).toBe("The log is empty.\n");
    const follower = project.spawn("supervisor logs --follow");
    await start(project);
    await follower.printed(/INFO started/);
    await project.cli("agents heartbeat nobody");
    await follower.printed(/WARN call refused.*unknown_agent/);
    await project.ok("supervisor stop");
    await follower.printed(/INFO stopping/);
    follower.child.kill("SIGINT");
    const all = (await project.ok("supervisor logs")).stdout;
    expect(await follower.done).toMatchObject({ code: 0, stdout: all });
    expect((await project.ok("supervisor logs -n 1 --json")).json).toMatchObject([{ msg: "stopping" }]);
  });
});

describe("a daemon of another version", () => {
  async function startOutdated(files = {}) {
    const project = await createProject(files);
    const copy = join(project.base, "old");
    copyPackage(copy);
    fs.symlinkSync(join(REPOSITORY, "node_modules"), join(copy, "node_modules"));
    fs.writeFileSync(join(copy, "package.json"), '{"version":"0.0.1"}');
    const old = { program: [process.execPath, join(copy, "dist", "cli.cjs")] };
    const { pid, version } = (await project.ok("supervisor start --mode parallel-warn", old)).json;
    expect(version).toMatch(/^0\.0\.1/);
    return { project, old, pid };
  }

  test.for(["supervisor start", "agents list"])("is replaced by `%s`, and its options are kept", async (command) => {
    const { project, pid } = await startOutdated();
    await project.ok(command);
    expect(isRunning(pid)).toBe(false);
    const { version } = project.client().caller;
    expect(await statusOf(project)).toMatchObject({ running: true, version, mode: "parallel-warn" });
  });

  test("is left to finish its audit, while other commands still work", async () => {
    const { project, old, pid } = await startOutdated(WAITING_PLAN);
    await project.ok("plan verify --no-baseline", old);
    const audit = project.spawn("audit", old);
    await waitingPids(project);
    await project.ok("agents register a");
    const { log } = await statusOf(project);
    const timesAsked = () => fs.readFileSync(log, "utf8").split("supervisor.stop").length;
    const before = timesAsked();
    const starting = start(project);
    await eventually(timesAsked).toBeGreaterThan(before + 1);
    expect((await statusOf(project)).pid).toBe(pid);
    finishCheck(project);
    expect((await audit.done).code).toBe(0);
    expect((await starting).pid).not.toBe(pid);
  });
});

describe("the socket's place", () => {
  test("is the same however the workspace is spelt", async () => {
    const project = await withDaemon({ [SETTINGS]: {}, "src/a": "" });
    const { pid } = await statusOf(project);
    fs.symlinkSync(project.root, join(project.base, "link"));
    for (const dir of ["link", "work/", "./work/src/..", project.root]) {
      expect((await project.ok(["supervisor", "start", dir], { cwd: project.base })).json.pid, dir).toBe(pid);
    }
    expect((await start(project, { cwd: join(project.base, "link", "src") })).pid).toBe(pid);
  });

  test("is short, and off the workspace, however deep that is", async () => {
    const project = await createProject();
    project.root = join(project.root, "é".repeat(100), "deep ".repeat(40));
    fs.mkdirSync(project.root, { recursive: true });
    const { socket, running } = await start(project);
    expect([running, dirname(socket)]).toEqual([true, project.env.PLAN_AUDITOR_SOCKET_DIR]);
    expect(fs.statSync(dirname(socket)).mode & 0o777).toBe(0o700);
    expect(fs.readdirSync(project.root)).toEqual([]);
  });

  test("does not depend on TMPDIR", async () => {
    const project = await createProject();
    const script = `new (require(${JSON.stringify(REPOSITORY)}).Client)().workspace.socket`;
    const socketWith = async (TMPDIR) =>
      (await project.ok(["-p", script], { program: [process.execPath], env: { TMPDIR, PLAN_AUDITOR_SOCKET_DIR: "" } }))
        .stdout;
    expect(await socketWith(project.base)).toBe(await socketWith(project.env.HOME));
  });

  const badFolders = {
    "is open to others": (path) => {
      fs.mkdirSync(path);
      fs.chmodSync(path, 0o755);
      return path;
    },
    "is a symlink": (path) => {
      fs.mkdirSync(`${path}-real`, { mode: 0o700 });
      fs.symlinkSync(`${path}-real`, path);
      return path;
    },
    "is too long in bytes": (path) => join(path, "é".repeat(35)),
  };
  test.for(Object.keys(badFolders))("is refused if its folder %s", async (what) => {
    const project = await createProject();
    const env = { PLAN_AUDITOR_SOCKET_DIR: badFolders[what](join(project.base, "b")) };
    const { code, json } = await project.cli("supervisor start", { env });
    expect([code, json.code]).toEqual([2, "socket_unavailable"]);
    expect(processesOf(project)).toEqual([]);
  });

  test("a caller that may not connect is told of the sandbox, and touches nothing", async (context) => {
    // Root ignores permissions unless it gives up its capabilities.
    const prefix = process.getuid() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];
    requireProgram(context, [...prefix, "true"]);
    const project = await withDaemon();
    const { pid, socket } = await statusOf(project);
    const program = [...prefix, process.execPath, join(REPOSITORY, "dist", "cli.cjs")];
    fs.chmodSync(socket, 0);
    const results = await Promise.all(
      ["supervisor start", "supervisor stop", "agents register a"].map((command) => project.cli(command, { program })),
    ).finally(() => fs.chmodSync(socket, 0o700));
    for (const { code, stderr } of results) expect([code, stderr]).toEqual([2, expect.stringContaining("sandbox")]);
    expect((await statusOf(project)).pid).toBe(pid);
    expect((await project.ok("agents list")).json.agents).toEqual([]);
  });
});
