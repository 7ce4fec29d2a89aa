// Hooks for every repository, the status line, and leaving again, as a person runs them.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { CLAUDE, commandsIn, createCheckout, runShell, USER_FILES } from "../client/hooks/checkouts";
import { enlist } from "../support/agents";
import { eventually, PLAN, planOf, processesOf } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { ONE_STEP, prove, seal, shell } from "../support/proving";

const listFiles = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name));

const listSettings = (home) => listFiles(home).filter((file) => !file.includes("/.local/state/"));

/** Runs the hook that is installed for the user, as Claude Code would. */
function runUserHook(project, name, fields = {}, cwd = project.root) {
  const input = JSON.stringify({ session_id: "S", cwd, hook_event_name: name, ...fields });
  return runShell(project, commandsIn(project.read(USER_FILES.claude))[0], { input, cwd });
}

const toWrite = (file_path) => ({ tool_name: "Write", tool_input: { file_path } });

test("--user leaves a clone alone until the person seals it, and again after uninstall", async () => {
  const project = await createCheckout({ [PLAN]: planOf(shell("echo > ../ran")) });
  const { HOME, PLAN_AUDITOR_HOME } = project.env;
  project.git("config", "core.fsmonitor", `echo > ${project.path("../ran")}; false`);
  const { json } = await project.ok("hooks install claude --user --json", { cwd: HOME });
  expect(json.hooks[0].files).toEqual([project.path(USER_FILES.claude), join(HOME, ".claude.json")]);
  const server = JSON.parse(project.read("../home/.claude.json")).mcpServers["plan-auditor"];
  const mcp = new Client({ name: "test", version: "1" });
  await mcp.connect(new StdioClientTransport({ ...server, cwd: project.root, env: project.env }));
  onTestFinished(() => mcp.close());

  const before = listFiles(PLAN_AUDITOR_HOME).filter((file) => !file.includes("/code/"));
  const silence = { code: 0, stdout: "", stderr: "" };
  expect(await runUserHook(project, "SessionStart")).toMatchObject(silence);
  expect(await runUserHook(project, "PreToolUse", toWrite(undefined))).toMatchObject(silence);
  expect(await project.spawn("statusline").done).toMatchObject(silence);
  expect((await mcp.listTools()).tools).toEqual([]);
  expect((await mcp.callTool({ name: "audit", arguments: {} })).isError).toBe(true);
  expect((await project.ok("hooks status claude --user")).stdout).toMatch(/claude +installed.*do not cover/s);
  expect(listFiles(PLAN_AUDITOR_HOME).filter((file) => !file.includes("/code/"))).toEqual(before);
  expect(existsSync(project.path("../ran"))).toBe(false);

  project.git("config", "--unset", "core.fsmonitor");
  await seal(project);
  await (await enlist(project, "colleague")).claim("colleague", "theirs.txt");
  const editTheirs = async () => (await runUserHook(project, "PreToolUse", toWrite("theirs.txt"))).stdout;
  expect(await editTheirs()).toContain("theirs.txt is held");
  expect((await mcp.listTools()).tools).toContainEqual(expect.objectContaining({ name: "audit" }));

  expect((await project.ok("uninstall")).stdout).toContain("Your --user hooks for claude");
  expect([await editTheirs(), (await mcp.listTools()).tools]).toEqual(["", []]);
  await seal(project);
  expect(await editTheirs()).toContain("theirs.txt is held");

  const refused = await project.cli("hooks uninstall --user --json", { cwd: HOME, env: { PLAN_AUDITOR_AGENT: "a" } });
  expect(refused.json.code).toBe("operator_only");
  await project.ok("hooks uninstall --user", { cwd: HOME });
  expect(listSettings(HOME)).toEqual([]);
});

test("--user and a repository's own install share one set of hooks, which outlasts either", async () => {
  const project = await createCheckout();
  const readFlags = () => new Set(commandsIn(project.read(USER_FILES.gemini)).map((each) => each.split(" ").at(-1)));
  project.write({ [USER_FILES.gemini]: '{\n  // mine\n  "theme": "dark"\n}\n' });
  const mine = project.read(USER_FILES.gemini);
  await project.ok("hooks install --user");
  await project.ok("hooks install gemini");
  expect(readFlags()).toEqual(new Set(["--user"]));
  await project.ok("hooks uninstall gemini --user");
  expect(readFlags()).toEqual(new Set(["--installed"]));
  await project.ok("hooks uninstall gemini");
  expect(project.read(USER_FILES.gemini)).toBe(mine);
});

test("the status line shows the verdict of the host's folder and the other agents, and runs no check", async () => {
  const project = await createCheckout({ [PLAN]: planOf(shell("echo >> ../runs")) });
  await prove(project);
  await enlist(project, "claude-S", "claude-S.helper", "colleague");
  const runs = project.read("../runs");
  const input = JSON.stringify({ session_id: "S", cwd: "/", workspace: { current_dir: project.root } });
  const { stdout } = await project.spawn("statusline", { input, cwd: project.base }).done;
  expect(stdout).toBe("plan-auditor: PASS · 1 other agent: colleague · inbox 0\n");
  project.write({ "README.md": "changed" });
  const { json } = await project.spawn("statusline --json", { input: "not JSON" }).done;
  expect(json).toMatchObject({ outcome: "UNKNOWN", reason: "proof_stale", other_agents: { length: 3 } });
  expect(project.read("../runs")).toBe(runs);
});

test("uninstall clears every worktree, keeps the state, and warns of saved work before it deletes that", async () => {
  const project = await createCheckout(ONE_STEP);
  const { HOME, PLAN_AUDITOR_HOME } = project.env;
  await seal(project);
  project.write({ "README.md": "an hour of work" });
  await hookedAgent(project, "a").shell("git checkout .");
  for (const host of ["claude", "copilot", "git"]) await project.ok(`hooks install ${host}`);
  const other = project.path("../other");
  project.git("worktree", "add", "-q", other);
  const { file } = (await project.ok("supervisor install --json", { cwd: other })).json;
  const wants = join(dirname(file), "default.target.wants");
  mkdirSync(wants);
  symlinkSync(file, join(wants, basename(file)));
  await project.ok("supervisor start", { cwd: other });

  expect((await project.cli("uninstall --json", { env: { PLAN_AUDITOR_AGENT: "a" } })).json.code).toBe("operator_only");
  const asked = await project.cli("uninstall --delete-state");
  expect(asked).toMatchObject({ code: 2, stderr: expect.stringMatching(/nowhere else: README\.md.*add --yes/s) });
  expect(existsSync(project.path(CLAUDE))).toBe(true);

  const { stdout } = await project.ok("uninstall", { cwd: other });
  expect(stdout).toMatch(/Stopped the daemon.*Kept:.*\.plan-auditor.*--delete-state/s);
  await eventually(() => processesOf(project)).toEqual([]);
  expect([listSettings(HOME), project.git("status", "--porcelain", "--ignored")]).toEqual([[], ""]);
  expect(listFiles(project.path(".git/hooks")).filter((hook) => readFileSync(hook).includes("plan-auditor"))).toEqual(
    [],
  );
  expect((await project.cli("doctor --health")).stdout).not.toContain("are gone");
  expect((await project.ok("changes list")).stdout).toContain("README.md");

  await project.ok("uninstall --delete-state --yes");
  expect([listFiles(join(PLAN_AUDITOR_HOME, "workspaces")), existsSync(project.path(PLAN))]).toEqual([[], true]);
  expect(listFiles(HOME)).toEqual([]);
});
