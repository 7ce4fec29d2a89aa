// Installed hooks after Node or the package has moved, gone or broken.
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import which from "which";
import { enlist } from "../support/agents";
import { ended } from "../support/daemon";
import { createProject } from "../support/fixtures";
import { copyPackage } from "../support/package-copy";
import { requireProgram } from "../support/programs";
import { REPOSITORY } from "../support/project.mjs";

const NODE = "../nvm/v20.1.0/bin/node";
const PACKAGE = "../store/plan-auditor@0.1.0";
const CLAUDE = ".claude/settings.local.json";
const EDIT = { session_id: "s", hook_event_name: "PreToolUse", tool_name: "Write", tool_input: { path: "held.txt" } };
const DENIED = /"deny".*held\.txt is held/;
const TOLD = expect.stringMatching(/cannot start.*plan-auditor hooks install/);

/** A checkout with a held file, and a Node and a package of its own. Neither is on PATH. */
async function createInstallation(context) {
  const project = await createProject({ "held.txt": "" });
  project.commitAll();
  const link = (target, file) => {
    mkdirSync(dirname(project.path(file)), { recursive: true });
    symlinkSync(target, project.path(file));
  };
  for (const name of ["git", "cat"]) link(which.sync(name), `../bin/${name}`);
  project.env.PATH = project.path("../bin");
  mkdirSync(dirname(project.path(NODE)), { recursive: true });
  copyFileSync(process.execPath, project.path(NODE));
  requireProgram(context, [project.path(NODE), "--version"]);
  copyPackage(project.path(PACKAGE));
  link(join(REPOSITORY, "node_modules"), `${PACKAGE}/node_modules`);
  await (await enlist(project, "owner")).claim("owner", "held.txt");
  return {
    project,
    link,
    ours: (args) => project.ok(args, { program: [project.path(NODE), project.path(`${PACKAGE}/dist/cli.cjs`)] }),
    move: (from, to) => renameSync(project.path(from), project.path(to)),
    remove: (path) => rmSync(project.path(path), { recursive: true }),
  };
}

function runHook(project, file = CLAUDE, { shell = "/bin/sh", env = {} } = {}) {
  const command = JSON.parse(/"(?:test -x|command -v) (?:[^"\\]|\\.)*"/.exec(project.read(file))[0]);
  return project.ok([command], { program: [shell, "-c"], input: JSON.stringify(EDIT), env });
}

function commitHeldFile(project, env = {}) {
  project.write({ "held.txt": `${project.read("held.txt")}x` });
  return project.cli("-c user.name=t -c user.email=t@example.invalid commit -qm x held.txt", { program: ["git"], env });
}

const statusOf = async (project, host) => (await project.ok(`hooks status ${host} --json`)).json.hooks[0];

test.for([
  ["a new Node beside the old one", ({ move }) => move("../nvm/v20.1.0", "../nvm/v20.2.0")],
  ["a new package beside the old one", ({ move }) => move(PACKAGE, "../store/plan-auditor@0.2.0")],
  [
    "a Node and a package that are elsewhere, and on PATH",
    ({ project, move, link }) => {
      move(NODE, "../bin/node");
      move(PACKAGE, "../elsewhere");
      link(project.path("../elsewhere/dist/cli.cjs"), "../bin/plan-auditor");
    },
  ],
  [
    "a working Node on PATH, when their own no longer runs the package",
    ({ project, move }) => {
      move(NODE, "../bin/node");
      project.write({ [NODE]: "#!/bin/sh\necho SyntaxError >&2; exit 1" });
      chmodSync(project.path(NODE), 0o755);
    },
  ],
])("hooks find %s", async ([, upgrade], context) => {
  const installation = await createInstallation(context);
  const { project, ours } = installation;
  for (const target of ["claude", "git"]) await ours(`hooks install ${target}`);
  upgrade(installation);
  expect((await runHook(project)).stdout).toMatch(DENIED);
  expect(await commitHeldFile(project)).toMatchObject({ code: 1, stderr: expect.stringContaining("held by owner") });
  expect((await project.cli("doctor --health")).stdout).not.toContain("may not start");
});

test("hooks that cannot start tell the person through each host, block nothing, and are reported", async (context) => {
  const { project, ours, remove } = await createInstallation(context);
  for (const target of ["claude", "codex", "gemini", "cursor", "copilot", "opencode", "git"])
    await ours(`hooks install ${target}`);
  const { pid } = (await ours("supervisor start --json")).json;
  remove(PACKAGE);
  await ended(pid);
  const answers = {
    [CLAUDE]: { systemMessage: TOLD },
    ".codex/hooks.json": { systemMessage: TOLD },
    ".gemini/settings.json": { systemMessage: TOLD },
    ".cursor/hooks.json": { permission: "allow", continue: true, user_message: TOLD, additional_context: TOLD },
    ".github/hooks/plan-auditor.local.json": { type: "progress", message: TOLD },
  };
  const expectWarnings = async () => {
    for (const [file, answer] of Object.entries(answers)) expect((await runHook(project, file)).json).toEqual(answer);
    expect(await commitHeldFile(project)).toMatchObject({ code: 0, stderr: TOLD });
    const push = (refspec) => project.cli(["push", "-q", "../remote.git", refspec], { program: ["git"] });
    expect(await push("HEAD:refs/heads/main")).toMatchObject({ code: 1, stderr: TOLD });
    for (const refspec of ["HEAD:refs/heads/main-line", ":refs/heads/master"])
      expect(await push(refspec)).toMatchObject({ code: 0, stderr: TOLD });
  };
  project.git("init", "-q", "--bare", "--initial-branch=trunk", "../remote.git");
  await expectWarnings();
  for (const host of ["claude", "git"])
    expect(await statusOf(project, host)).toMatchObject({ state: "outdated", notes: expect.arrayContaining([TOLD]) });
  expect((await project.cli("doctor --health")).stdout).toMatch(/claude hooks may not start.*git hooks may not start/s);

  copyFileSync(project.path(".opencode/plugins/plan-auditor.local.js"), project.path("../plugin.mjs"));
  const openCode = `
    const { PlanAuditor } = await import(${JSON.stringify(pathToFileURL(project.path("../plugin.mjs")))});
    const client = { tui: { showToast: ({ body }) => console.log(body.message) } };
    const plugin = await PlanAuditor({ client, directory: process.cwd() });
    await plugin["tool.execute.before"]({ tool: "edit", sessionID: "s" }, { args: { filePath: "held.txt" } });`;
  expect((await project.ok(["--input-type=module", "-e", openCode], { program: [process.execPath] })).stdout).toEqual(
    TOLD,
  );

  remove("../state/launcher.sh");
  await expectWarnings();
});

test("a Node that is too old, and a SQLite module of another Node, are named with the fix", async (context) => {
  const { project, ours, remove, link } = await createInstallation(context);
  await ours("hooks install claude");
  project.write({ "../old.cjs": "delete process.getBuiltinModule" });
  const env = { NODE_OPTIONS: `--require ${project.path("../old.cjs")}` };
  expect((await runHook(project, CLAUDE, { env })).json).toEqual({ systemMessage: TOLD });
  expect((await project.ok("hook claude", { env, input: "{}" })).json.systemMessage).toMatch(/is too old\. Install/);

  remove(`${PACKAGE}/node_modules`);
  expect((await runHook(project)).json.systemMessage).toMatch(/a part of plan-auditor is missing.*\. Install/);
  const sqlite = "node_modules/better-sqlite3";
  for (const part of ["lib", "package.json"])
    cpSync(join(REPOSITORY, sqlite, part), project.path(`${PACKAGE}/${sqlite}/${part}`), { recursive: true });
  link(join(REPOSITORY, "node_modules/bindings"), `${PACKAGE}/node_modules/bindings`);
  project.write({ [`${PACKAGE}/${sqlite}/build/Release/better_sqlite3.node`]: "no module" });
  expect((await runHook(project)).json.systemMessage).toMatch(/better-sqlite3 is not built for Node.*Install/);
  expect((await ours("hooks status claude")).stdout).toMatch(/cannot start: better-sqlite3/);
});

test.for(["sh", "bash", "zsh", "fish"])(
  "in %s, committed hooks outlast PATH, warn whoever had the tool, and are silent for a teammate",
  async (name, context) => {
    requireProgram(context, [name, "-c", "true"]);
    const shell = which.sync(name);
    const { project, ours, remove } = await createInstallation(context);
    const shared = ".claude/settings.json";
    for (const target of ["claude --shared", "git --shared", "cursor"]) await ours(`hooks install ${target}`);
    for (const file of [shared, ".cursor/hooks.json"])
      expect((await runHook(project, file, { shell })).stdout).toMatch(DENIED);
    remove(NODE);
    for (const file of [shared, ".cursor/hooks.json"])
      expect((await runHook(project, file, { shell })).stdout).toEqual(TOLD);
    expect(await commitHeldFile(project)).toMatchObject({ code: 0, stderr: TOLD });

    const env = { PLAN_AUDITOR_HOME: "" };
    expect(await runHook(project, shared, { shell, env })).toMatchObject({ stdout: "", stderr: "" });
    expect(await commitHeldFile(project, env)).toMatchObject({ code: 0, stderr: "" });
  },
);

test("a systemd unit outlasts an upgrade, and fails when nothing is left to start", async (context) => {
  const { project, ours, move, remove } = await createInstallation(context);
  const { file } = (await ours("supervisor install --json")).json;
  const words = /^ExecStart=(.*)$/m.exec(project.read(relative(project.root, file)))[1].match(/"[^"]*"/g);
  const program = words.slice(0, words.indexOf('"supervisor"')).map((word) => JSON.parse(word));
  move("../nvm/v20.1.0", "../nvm/v20.2.0");
  expect((await project.ok("agents list", { program })).stdout).toContain("owner");
  remove(PACKAGE);
  expect(await project.cli("supervisor start --foreground", { program })).toMatchObject({ code: 127, stderr: TOLD });
});

test("a teammate who uses committed hooks gets a launcher when a conversation starts", async () => {
  const project = await createProject();
  await project.ok("hook claude", { input: JSON.stringify({ session_id: "s", hook_event_name: "SessionStart" }) });
  expect(existsSync(project.path("../state/launcher.sh"))).toBe(true);
});

test.for([
  "test -x /gone/node && test -f /gone/dist/cli.cjs || exit 0; exec /gone/node /gone/dist/cli.cjs hook codex",
  "command -v plan-auditor >/dev/null || exit 0; exec plan-auditor hook codex",
])("the hook of release 0.1.0 is known, replaced and removed: %s", async (command) => {
  const file = ".codex/hooks.json";
  const old = { [file]: { hooks: { Stop: [{ hooks: [{ type: "command", command, timeout: 600 }] }] } } };
  const project = await createProject(old);
  project.env.PATH = project.base;
  expect(await statusOf(project, "codex")).toMatchObject({ state: "outdated", notes: [TOLD] });
  await project.ok("hooks install codex");
  expect(JSON.parse(project.read(file)).hooks.Stop).toEqual([
    { hooks: [expect.objectContaining({ command: expect.stringContaining("launcher.sh") })] },
  ]);
  project.write(old);
  await project.ok("hooks uninstall codex");
  expect(existsSync(project.path(file))).toBe(false);
});
