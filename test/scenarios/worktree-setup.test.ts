import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, eventually, PLAN, planOf, SETTINGS } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";

/** It counts its runs, waits while `../hold` exists, and fails while `../offline` does. */
const INSTALL = `echo run >> ../runs
while [ -e ../hold ]; do sleep 0.05; done
[ -e ../offline ] && { echo "no network"; exit 7; }
mkdir -p node_modules/pad && echo "exports.n = 1" > node_modules/pad/index.js && echo made > generated.txt
`;

/** A project whose check needs the package `pad`, which only the main checkout has. */
async function createRepository(files = {}) {
  const project = await createProject({
    [PLAN]: { ...planOf([{ type: "run", argv: ["node", "check.js"] }]), permanent: true },
    ".gitignore": "node_modules\n.npmrc\n",
    "package.json": { dependencies: { pad: "1" } },
    "package-lock.json": "{}",
    "node_modules/pad/index.js": "exports.n = 1",
    "check.js": 'process.exit(require("./src").n === 1 ? 0 : 1)',
    "src.js": 'exports.n = require("pad").n',
    "install.sh": INSTALL,
    ...files,
  });
  project.commitAll();
  return project;
}

/** Returns the project as it is seen from a new worktree. */
function addWorktree(project, name, start = "HEAD") {
  const root = project.path(`../${name}`);
  project.git("worktree", "add", "-q", "-b", name, root, start);
  return new Proxy(project, {
    get(target, key) {
      if (key === "root") return root;
      if (key === "client") return () => target.client({ dir: root, cwd: root });
      if (key === "cli" || key === "ok") return (args, options) => target[key](args, { cwd: root, ...options });
      return target[key];
    },
  });
}

test("a worktree without its packages is UNKNOWN, and an agent gains nothing from a missing package", async () => {
  const project = await createRepository();
  await project.ok("plan verify");
  const worktree = addWorktree(project, "fresh");
  const agent = hookedAgent(worktree, "a");
  await agent.write("src.js", 'exports.n = require("nope").n');
  expect((await agent.stop()).refusal).toContain("nope");

  await agent.write("src.js", 'exports.n = require("pad").n + 1');
  const advice =
    "the dependencies are not installed in this worktree, so pad cannot be found. Install them there: npm ci";
  expect(await agent.stop()).toEqual({ warning: expect.stringContaining(advice) });
  expect(await worktree.cli("doctor")).toMatchObject({ code: 3, stdout: expect.stringContaining(advice) });

  await agent.shell("sh install.sh");
  expect((await agent.stop()).refusal).toContain("The work is not done");
  await agent.shell("rm -r node_modules");
  expect((await agent.stop()).refusal).toContain("you removed node_modules");
  expect((await worktree.cli("audit")).code).toBe(1);
});

test("the sealed setup command runs once, from the first hook, and what it writes is nobody's", async () => {
  const project = await createRepository({ [SETTINGS]: { setup: "sh install.sh" }, "../hold": "" });
  const asAgent = await project.ok("plan verify --no-baseline", { env: { PLAN_AUDITOR_AGENT: "a" } });
  expect(asAgent.json.warnings.join()).toContain("only the operator seals it");
  expect((await project.ok("plan verify --no-baseline")).json.setup).toEqual({ command: "sh install.sh" });

  const worktree = addWorktree(project, "fresh");
  worktree.write({ [SETTINGS]: { setup: "touch ../edited" } });
  const agent = hookedAgent(worktree, "a");
  expect((await agent.start()).context).toContain("has not finished. Wait for it");
  expect((await agent.ask("plan-auditor worktrees setup")).refusal).toContain("operator");
  await eventually(() => expect(project.read("../runs")).toBe("run\n"));
  const audit = project.spawn(["audit", "--dir", worktree.root]);
  await audit.printed(/is running the setup command/);
  await agent.shell("echo 1 > own.txt; rm ../hold; until ls | grep -q generated; do sleep 0.05; done");
  expect((await audit.done).code).toBe(0);
  expect(await agent.stop()).toEqual({});
  expect([project.read("../runs"), existsSync(project.path("../edited"))]).toEqual(["run\n", false]);
  const { stdout } = await worktree.ok(`changes list --agent ${agent.id} --json`);
  expect([stdout.includes("own.txt"), stdout.includes("generated.txt")]).toEqual([true, false]);
});

test("setup waits for the person on manifests that are neither sealed nor upstream, and a failure can be retried", async () => {
  const project = await createRepository({ [SETTINGS]: { setup: ["sh", "install.sh"], setup_timeout_sec: 1 } });
  project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  await project.ok("plan verify --no-baseline");
  project.write({ "package-lock.json": '{"newer": true}' });
  project.git("update-ref", "refs/remotes/origin/main", project.commitAll());

  const worktree = addWorktree(project, "fresh");
  worktree.write({ ".npmrc": "registry=x", "packages/a/package.json": {}, "install.sh": `${INSTALL}\n` });
  const command = `plan-auditor worktrees setup --dir ${worktree.root}`;
  const { warning } = await hookedAgent(worktree, "a").start();
  expect(warning).toMatch(/waits for the person, .* form of \.npmrc, install\.sh(,| and) packages\/a\/package\.json\./);
  expect(await worktree.cli("audit")).toMatchObject({ code: 3, stdout: expect.stringContaining(command) });
  expect((await project.ok("worktrees list --json")).json.warnings).toEqual([expect.stringContaining(command)]);
  expect((await project.ok("activity --json")).json.waiting).toMatchObject([
    { text: expect.stringContaining(command) },
  ]);
  expect((await worktree.cli("worktrees setup", { env: { PLAN_AUDITOR_AGENT: "a" } })).code).toBe(2);
  expect(existsSync(project.path("../runs"))).toBe(false);

  project.write({ "../hold": "" });
  expect((await worktree.cli("worktrees setup --json")).json.run.problem).toContain("ended after 1 s");
  await project.ok(["-c", "mv ../hold ../offline"], { program: ["sh"] });
  worktree.write({ [SETTINGS]: { setup: ["sh", "install.sh"] } });
  const failed = await worktree.cli("worktrees setup --json");
  expect([failed.code, project.read(`../${failed.json.log.slice(project.base.length)}`)]).toEqual([1, "no network\n"]);
  expect((await worktree.cli("doctor")).json.supervisor.health.problems).toContainEqual({
    code: "setup_unfinished",
    message: expect.stringMatching(/it exited 7 \(no network\).* try again: plan-auditor worktrees setup/),
  });
  await project.ok(["../offline"], { program: ["rm"] });
  await worktree.ok("worktrees setup");
  await worktree.ok("audit");
});

test("init proposes the setup command from the lock file, and seals it with the plan", async () => {
  const project = await createProject({ "package-lock.json": "{}" });
  project.commitAll();
  expect((await project.ok("init --command true --seal --no-hooks --json")).json).toMatchObject({
    proposed_setup: { command: "npm ci", is_written: true },
    setup: { command: "npm ci" },
  });
  expect(JSON.parse(project.read(SETTINGS))).toEqual({ setup: "npm ci" });
});
