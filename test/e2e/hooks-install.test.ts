// The hooks commands as a person runs them. test/client/hooks has the editing and the placing of the files.
import { existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  addToPath,
  CLAUDE,
  commandsIn,
  createCheckout,
  FILES,
  GEMINI,
  runShell,
  USER_FILES,
} from "../client/hooks/checkouts";
import { copyPackage } from "../support/package-copy";
import { requireProgram } from "../support/programs";
import { CLI, REPOSITORY } from "../support/project.mjs";
import { HAS_TERMINAL, onTerminal, stateFile } from "../support/proving";

const stateOf = async (project, host) => (await project.ok(`hooks status ${host} --json`)).json.hooks[0];

test("hooks are installed, shared and shown; only the operator uninstalls them, and it is recorded", async () => {
  const project = await createCheckout();
  const { json } = await project.ok("hooks install codex --json");
  const files = [FILES.codex.local, USER_FILES.codex].map((file) => project.path(file));
  expect(json.hooks).toMatchObject([{ host: "codex", state: "installed", changed: true, files }]);
  expect((await project.ok("hooks install codex")).stdout).toContain(`hooks are already in ${FILES.codex.local}`);
  expect((await project.ok("hooks install codex --shared")).stdout).toContain(`Commit ${FILES.codex.shared}.`);

  const refused = await project.cli("hooks uninstall --json", { env: { PLAN_AUDITOR_AGENT: "a" } });
  expect(refused.json.code).toBe("operator_only");
  expect(await stateOf(project, "codex")).toMatchObject({ state: "installed", found: true });
  await project.ok("hooks uninstall codex");
  expect(existsSync(files[0])).toBe(false);
  const records = await project.client().call("evidence.log", { type: "hooks" });
  expect(records.map(({ type }) => type)).toEqual(["hooks.installed", "hooks.installed", "hooks.uninstalled"]);
});

test("malformed settings are refused with the line and the mend, and do not stand in the way of uninstalling", async () => {
  const project = await createCheckout();
  project.write({ [CLAUDE]: '{\n  "a": 1,\n}' });
  expect(await project.cli("hooks install claude")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/:3: invalid JSON.*\nRemove the trailing comma/),
  });
  await project.ok("hooks uninstall");
});

test("with no host named, every host that is found gets hooks, whatever is wrong with another", async () => {
  const project = await createCheckout();
  expect(await project.cli("hooks install")).toMatchObject({ code: 1, stderr: expect.stringContaining("Name one") });
  project.write({ [CLAUDE]: "{", "GEMINI.md": "" });
  addToPath(project, "codex", process.execPath);
  const { code, json } = await project.cli(["hooks", "install", project.root, "--json"], { cwd: project.base });
  expect(code).toBe(2);
  expect(json.hooks).toMatchObject([
    { host: "claude", state: "absent", error: { code: "invalid_settings" } },
    { host: "codex", state: "installed", notes: expect.arrayContaining([expect.stringContaining("/hooks")]) },
    { host: "gemini", state: "installed" },
  ]);
});

test.for(["hooks install vim", "hooks install claude --branch main"])("`%s` is bad usage", async (command) => {
  expect((await (await createCheckout()).cli(`${command} --json`)).json.code).toBe("bad_usage");
});

test("a tracked file is left alone, and repositories share one set of hooks in the person's settings", async () => {
  const project = await createCheckout({ [GEMINI]: { theme: "dark" } });
  const other = `${project.root} 2`;
  project.git("clone", "-q", ".", other);
  await Promise.all([project.root, other].map((dir) => project.ok(["hooks", "install", "gemini", dir])));
  expect(project.git("status", "--porcelain")).toBe("");
  expect(JSON.parse(project.read(USER_FILES.gemini)).hooks.BeforeTool).toHaveLength(1);

  await project.ok("hooks uninstall gemini");
  expect([(await stateOf(project, "gemini")).state, existsSync(project.path(USER_FILES.gemini))]).toEqual([
    "absent",
    true,
  ]);
  await project.ok(["hooks", "uninstall", "gemini", other]);
  expect(existsSync(project.path(USER_FILES.gemini))).toBe(false);
});

test.for(["plain", "it's a $HOME `x`"])("hooks installed from the folder %j work until it is deleted", async (name) => {
  const project = await createCheckout();
  const copy = join(project.base, name);
  copyPackage(copy);
  symlinkSync(join(REPOSITORY, "node_modules"), join(copy, "node_modules"));
  await project.ok("hooks install gemini", { program: [process.execPath, CLI.replace(REPOSITORY, () => copy)] });
  const [command] = commandsIn(project.read(GEMINI));
  expect(command).not.toMatch(/\$\w/);
  expect(await runShell(project, command, { input: "{}" })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^{/),
  });

  rmSync(copy, { recursive: true });
  expect(await runShell(project, command)).toMatchObject({ code: 0, stdout: expect.stringContaining("cannot start") });
  expect(await stateOf(project, "gemini")).toMatchObject({ state: "outdated" });
  if (name === "plain")
    expect((await project.cli("doctor --health")).stdout).toContain("the gemini hooks may not start");
  await project.ok("hooks uninstall");
  expect(existsSync(project.path(GEMINI))).toBe(false);
});

test("status says when a setting switches the hooks off", async () => {
  const project = await createCheckout();
  project.write({ [CLAUDE]: { disableAllHooks: true } });
  await project.ok("hooks install claude");
  expect((await project.ok("hooks status")).stdout).toMatch(/claude +installed.*"disableAllHooks"/s);
});

test("with a ledger that cannot be used, install says that the hooks are there all the same", async () => {
  const project = await createCheckout();
  await project.ok("agents register a");
  writeFileSync(stateFile(project, "head.json"), "{}");
  const { code, stderr } = await project.cli("hooks install claude");
  expect([code, existsSync(project.path(CLAUDE))]).toEqual([2, true]);
  expect(stderr).toContain("the claude hooks are written, but that is not recorded");
});

describe("init", () => {
  test("--hooks says why it installs none", async () => {
    const project = await createCheckout();
    expect((await project.ok("init --command true --hooks")).stderr).toMatch(/no agent's host .* hooks install claude/);
    await project.ok("hooks install claude");
    expect((await project.ok("init --hooks")).stderr).toContain("installed already, for claude");
  });

  test.for([
    ["--hooks", true],
    ["--yes", true],
    ["--yes --no-hooks", false],
    ["--seal", false],
  ])("%s installs hooks: %s", async ([flags, installs]) => {
    const project = await createCheckout({ "CLAUDE.md": "" });
    const { json, stderr } = await project.ok(`init --command true --json ${flags}`);
    expect([json.hooks.length, existsSync(project.path(CLAUDE))]).toEqual([Number(installs), installs]);
    expect(stderr.includes("run: plan-auditor hooks install")).toBe(flags === "--seal");
  });

  test("asks on a terminal", async (context) => {
    requireProgram(context, HAS_TERMINAL);
    const project = await createCheckout({ "CLAUDE.md": "" });
    const init = onTerminal(project, "init --command true --no-seal");
    await init.printed(/Supervise claude with hooks\?/);
    init.type("y\r");
    expect((await init.done).stdout).toMatch(/Installed the claude hooks.*Next:/s);
  });
});
