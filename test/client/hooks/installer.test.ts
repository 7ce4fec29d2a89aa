// Which file gets the hooks, and what git sees of it.
import { chmodSync, existsSync, lstatSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { findHosts, hookStatus, installHooks, uninstallHooks } from "../../../client/hooks/install/index";
import { REPOSITORY } from "../../support/project.mjs";
import { ONE_STEP, prove, verdict } from "../../support/proving";
import { CLAUDE, commandsIn, createCheckout, FILES, GEMINI, runShell, USER_FILES } from "./checkouts";

// The hooks must name the built program, which does not lie beside the source.
vi.mock("../../../shared/installation", async (original) => ({
  ...(await original()),
  bundlePath: (name) => join(REPOSITORY, "dist", `${name}.cjs`),
}));

const EXCLUDE = ".git/info/exclude";

/** `site` is a project, or anything else with a root and an environment. */
const install = (site, host, shared = false) => installHooks(host, site, { shared, branches: undefined });
const uninstall = (site, host) => uninstallHooks(host, site);
const statusIn = (project, ...where) => project.git(...where, "status", "--porcelain", "-uall", "--ignored");

function addWorktree(project, root = project.path("../other")) {
  project.git("worktree", "add", "-q", "--detach", root);
  return { root, env: project.env };
}

describe.for(Object.entries(FILES))("%s", ([host, { local, shared }]) => {
  test("installs out of git's sight, once, for every worktree, and uninstalls without a trace", async () => {
    const project = await createCheckout();
    const exclude = project.read(EXCLUDE);
    const inWorktrees = project.path(host === "claude" ? local : USER_FILES[host]);
    const installed = { state: "installed", files: [...new Set([project.path(local), inWorktrees])] };
    expect(await install(project, host)).toMatchObject({ ...installed, changed: true });
    expect(project.git("status", "--porcelain")).toBe("");
    expect(await install(project, host)).toMatchObject({ ...installed, changed: false });
    expect(hookStatus(host, project)).toMatchObject(installed);
    expect(findHosts(project)).toEqual([host]);
    const other = addWorktree(project);
    expect(hookStatus(host, other)).toMatchObject({ state: "installed", files: [inWorktrees] });

    await uninstall(other, host);
    expect([local.split("/")[0], USER_FILES[host]].filter((file) => existsSync(project.path(file)))).toEqual([]);
    expect(project.read(EXCLUDE)).toBe(exclude);
    expect(hookStatus(host, project)).toMatchObject({ state: "absent", files: [] });
  });

  test("shared hooks name no path, do nothing without the tool, and never double the private ones", async () => {
    const project = await createCheckout();
    await install(project, host);
    const privately = project.read(local);
    await install(project, host, true);
    const commands = host === "claude" ? ["plan", "queue"].map((name) => `.claude/commands/issue/${name}.md`) : [];
    expect(statusIn(project)).toBe([...commands, shared].map((file) => `?? ${file}`).join("\n"));
    expect(project.read(shared)).not.toMatch(/cli\.cjs|test -x/);
    const result = await runShell(project, commandsIn(project.read(shared))[0], { env: { PLAN_AUDITOR_HOME: "" } });
    expect(result).toMatchObject({
      code: 0,
      stderr: "",
      stdout: host === "cursor" ? expect.stringMatching(/^{.*"allow"/) : "",
    });

    await install(project, host);
    expect(statusIn(project)).toBe([...commands, local].map((file) => `!! ${file}`).join("\n"));
    expect(project.read(local)).toBe(privately);
  });
});

test.for([
  ["claude", false],
  ["claude", true],
  ["cursor", false],
  ["copilot", false],
])("an empty settings file of %s is left as it was (shared: %s)", async ([host, isShared]) => {
  const project = await createCheckout();
  const file = FILES[host][isShared ? "shared" : "local"];
  for (const text of ["", "\n", "{}", '{"hooks": {}}\n']) {
    project.write({ [file]: text });
    await install(project, host, isShared);
    await install(project, host, isShared);
    await uninstall(project, host);
    expect(project.read(file)).toBe(text);
  }
  rmSync(project.path(file));
  await install(project, host, isShared);
  await uninstall(project, host);
  expect(existsSync(project.path(file))).toBe(false);
});

test("the person's own file keeps its bytes and its mode", async () => {
  const project = await createCheckout();
  const text = '\uFEFF{\r\n\t// mine\r\n\t"theme": "dark"\r\n}';
  project.write({ [GEMINI]: text });
  chmodSync(project.path(GEMINI), 0o600);
  expect((await install(project, "gemini")).notes.join()).toContain("git no longer lists it");
  expect(hookStatus("gemini", project).state).toBe("installed");
  await uninstall(project, "gemini");
  expect([project.read(GEMINI), statSync(project.path(GEMINI)).mode & 0o777]).toEqual([text, 0o600]);
});

test("an edited hook is outdated until it is installed again", async () => {
  const project = await createCheckout();
  await install(project, "claude");
  const settings = JSON.parse(project.read(CLAUDE));
  settings.hooks.Stop[0].hooks = [{ type: "command", command: "plan-auditor hook claude" }];
  project.write({ [CLAUDE]: settings });
  expect(hookStatus("claude", project).state).toBe("outdated");
  await install(project, "claude");
  expect(hookStatus("claude", project).state).toBe("installed");
});

test("a linked settings file stays a link", async () => {
  const project = await createCheckout();
  project.write({ "../dotfiles/claude.json": "{}\n", ".claude/keep": "" });
  symlinkSync(project.path("../dotfiles/claude.json"), project.path(CLAUDE));
  await install(project, "claude");
  expect(project.read("../dotfiles/claude.json")).toContain("hook claude");
  await uninstall(project, "claude");
  expect([lstatSync(project.path(CLAUDE)).isSymbolicLink(), project.read(CLAUDE)]).toEqual([true, "{}\n"]);
});

test.for([
  ["[]", /is not an object/],
  [Buffer.from("\uFEFF{}", "utf16le"), /is not UTF-8\nSave it as UTF-8/],
])("settings that are refused stay untouched (%#)", async ([content, words]) => {
  const project = await createCheckout();
  project.write({ [CLAUDE]: content });
  const exclude = project.read(EXCLUDE);
  const { code, message, hint } = await install(project, "claude").catch((error) => error);
  expect([code, `${message}\n${hint}`]).toEqual(["invalid_settings", expect.stringMatching(words)]);
  expect(await uninstall(project, "claude")).toMatchObject({ changed: false });
  expect(readFileSync(project.path(CLAUDE))).toEqual(Buffer.from(content));
  expect(project.read(EXCLUDE)).toBe(exclude);
});

test("hooks that were installed in a worktree serve the main checkout, and are uninstalled from there", async () => {
  const project = await createCheckout();
  const other = addWorktree(project);
  await install(other, "claude");
  expect(hookStatus("claude", project)).toMatchObject({ state: "installed", files: [project.path(USER_FILES.claude)] });
  await uninstall(project, "claude");
  expect([statusIn(project, "-C", other.root), hookStatus("claude", other).state]).toEqual(["", "absent"]);
});

test("user-level settings that cannot be edited leave the project's hooks, and status says what is missing", async () => {
  const project = await createCheckout();
  project.write({ [USER_FILES.gemini]: "{" });
  expect((await install(project, "gemini")).notes.join()).toMatch(/Other worktrees get no hooks: .*invalid JSON/);
  expect(hookStatus("gemini", project)).toMatchObject({ state: "outdated", files: [project.path(GEMINI)] });
});

test("hooks that release 0.1.0 wrote for one workspace give way, and another's stay", async () => {
  const project = await createCheckout({ [GEMINI]: {} });
  const [ours, others] = [project.root, "/elsewhere"].map((root) => `plan-auditor hook gemini --within ${root}`);
  project.write({
    [USER_FILES.gemini]: { hooks: { AfterAgent: [{ hooks: [{ command: ours }, { command: others }] }] } },
  });
  expect(hookStatus("gemini", project).state).toBe("outdated");
  await install(project, "gemini");
  expect([ours, others].map((command) => project.read(USER_FILES.gemini).includes(command))).toEqual([false, true]);
  expect(hookStatus("gemini", project).state).toBe("installed");
});

test("in a linked worktree Codex's hooks go where Codex reads them", async () => {
  const project = await createCheckout();
  const other = addWorktree(project);
  expect((await install(other, "codex")).files).toEqual([project.path("../home/.codex/hooks.json")]);
  expect((await install(other, "codex", true)).notes.join()).toContain("reads the main checkout's");
});

test("a teammate's install leaves the committed hooks, and drops the private ones that double them", async () => {
  const project = await createCheckout();
  await install(project, "claude");
  const privately = project.read(CLAUDE);
  await install(project, "claude", true);
  project.commitAll();
  project.write({ [CLAUDE]: privately });
  expect(hookStatus("claude", project).state).toBe("outdated");
  expect((await install(project, "claude")).notes.join()).toContain("committed, so they stay");
  expect(statusIn(project)).toBe("");
});

describe("once recorded", () => {
  async function installAndRecord(project, client, hosts) {
    for (const host of hosts) await client.call("hooks.install", { host, files: (await install(project, host)).files });
  }

  const health = async (client) => JSON.stringify((await client.call("doctor", {})).supervisor.health);

  test("hooks leave a proof as it is", async () => {
    const project = await createCheckout(ONE_STEP);
    const client = await prove(project);
    await installAndRecord(project, client, Object.keys(FILES));
    expect(await verdict(client)).toBe("PASS 0");
  });

  test("doctor tells of hooks that went without an uninstall", async () => {
    const project = await createCheckout({ [GEMINI]: {} });
    const client = project.client();
    await installAndRecord(project, client, Object.keys(FILES));
    expect(await health(client)).not.toContain("are gone");
    const settings = JSON.parse(project.read(CLAUDE));
    project.write({ [CLAUDE]: { hooks: { ...settings.hooks, Stop: [] } } });
    expect(await health(client)).toContain("some of the claude hooks are gone");
    project.write({ [CLAUDE]: {} });
    expect(await health(client)).toContain("the claude hooks are gone");
    await client.call("hooks.uninstall", { hosts: ["claude"] });
    expect(await health(client)).not.toContain("are gone");
  });

  test("a moved workspace keeps its hooks", async () => {
    const project = await createCheckout();
    const first = project.client();
    await installAndRecord(project, first, ["codex", "git"]);
    await first.close();
    const moved = `${project.root}-moved`;
    renameSync(project.root, moved);
    project.root = moved;
    const client = project.client();
    expect(await health(client)).not.toContain("are gone");
    rmSync(project.path(".git/hooks/pre-push"));
    expect(await health(client)).toContain("the git hooks are gone from .git/hooks/pre-push");
  });
});
