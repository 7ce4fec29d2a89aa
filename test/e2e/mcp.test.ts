import { existsSync, rmSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { enlist } from "../support/agents";
import { createProject, eventually, inBothModes, PLAN, planOf, processesOf, SETTINGS } from "../support/fixtures";
import { hookedAgent, SILENCE, UNANSWERED } from "../support/hooked";
import { CLI } from "../support/project.mjs";
import { HOLD, release, seal, shell, started, starts, verdict } from "../support/proving";
import { BUNDLE, bundle, SEARCH } from "../support/reviewing";
import { actor } from "../support/running";

async function connect(project, env = {}) {
  const client = new Client({ name: "test", version: "1" });
  const server = { command: process.execPath, args: [CLI, "mcp"], cwd: project.root, env: { ...project.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  /** The tool's text, after "error: " if the tool failed. */
  const use = async (name, input = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return `${isError ? "error: " : ""}${content[0].text}`;
  };
  return { client, use };
}

inBothModes((create) => {
  test("the SDK's client lists the tools, and takes a plan from claim to proof", async () => {
    const project = await create(UNANSWERED);
    const supervisor = await seal(project);
    const { client, use } = await connect(project, { PLAN_AUDITOR_AGENT: "api" });
    const { tools } = await client.listTools();
    const reviewing = "validate submit wait show feedback status answer claim inbox complete withdraw".split(" ");
    expect(tools.map(({ name }) => name)).toEqual([
      ...["claim", "release", "status", "run", "audit", "block"],
      ...["tests_list", "tests_diff", "tests_explain", "changes_restore"],
      ...["worktrees_list", "worktrees_check"],
      ...reviewing.map((name) => `plan_${name}`),
      ...["plan", "todo", "reflect", "scratchpad"],
      ...["create", "list", "status", "solutions", "bind", "plan", "queue"].map((name) => `issue_${name}`),
    ]);

    expect(await use("claim", { paths: ["answer.txt"] })).toBe("You hold answer.txt.");
    expect(await use("status")).toMatch(/^You are agent api.*find the answer.*answer\.txt/s);
    expect(await use("run")).toMatch(/^error: .*expected 42, got 0/s);
    expect(await use("audit")).toMatch(/^error: .*FAIL/s);
    expect(await use("tests_list")).toBe("No test change is open.");
    expect(await use("tests_diff", { id: "a1" })).toMatch(/^error: .*no open test change "a1"/);
    expect(await use("tests_explain", { reason: "x" })).toMatch(/^error: .*agent api has no open test change/);
    project.write({ "answer.txt": "work" });
    await project.ok("changes list");
    rmSync(project.path("answer.txt"));
    expect(await use("changes_restore", { since: "1h" })).toMatch(/^Restored 1 file/);
    expect(project.read("answer.txt")).toBe("work");
    expect(await use("block", { reason: "no question" })).toMatch(/^Your reason is recorded/);
    project.write({ "answer.txt": "42" });
    expect(await use("audit")).toMatch(/^Plan default.*PASS/s);
    expect(await use("release")).toBe("You released answer.txt.");
    expect(await verdict(supervisor)).toBe("PASS 0");
  });

  test("two servers are two agents, and one's claims end with it", async () => {
    const project = await create(UNANSWERED);
    const [one, two] = [await connect(project), await connect(project)];
    await one.use("claim", { paths: ["src/"] });
    expect(await two.use("claim", { paths: ["src/a.ts"] })).toMatch(/^error: .*held by agent mcp-\d+/);
    await one.client.close();
    expect(await two.use("claim", { paths: ["src/a.ts"], wait: 30 })).toBe("You hold src/a.ts.");
  });

  test("a hooked agent's tool calls are its own", async () => {
    const project = await create(UNANSWERED);
    const { use } = await connect(project);
    const agent = hookedAgent(project, "a");
    await agent.use("mcp__plan-auditor__claim", { paths: ["src/"] }, () => use("claim", { paths: ["src/"] }));
    expect(await (await enlist(project)).held(agent.id)).toEqual(["src"]);
    expect(await agent.write("src/a.ts")).toEqual(SILENCE);
  });

  test("no tool takes an operator's option, or runs a check that is not sealed", async () => {
    const project = await create(UNANSWERED);
    const { use } = await connect(project);
    expect(await use("claim", { paths: ["a"], force: true })).toMatch(/^error: .*force/s);
    expect(await use("claim", { paths: ["../a"] })).toMatch(/^error: .*outside the workspace/s);
    for (const tool of ["run", "audit"]) expect(await use(tool)).toMatch(/^error: .*not sealed/s);
    expect(starts(project)).toEqual([]);
  });

  test("a long audit reports progress, and cancelling it ends its check", async () => {
    const project = await create({ [PLAN]: planOf(shell(HOLD)), "a.txt": "" });
    await seal(project);
    const { use } = await connect(project);
    const [controller, progress] = [new AbortController(), []];
    const audit = use("audit", {}, { signal: controller.signal, onprogress: ({ message }) => progress.push(message) });
    await started(project);
    await eventually(() => progress.join()).toContain("step 1");
    controller.abort();
    await expect(audit).rejects.toThrow();
    await eventually(() => processesOf(project).join()).not.toContain("../released");
    release(project);
    expect(await use("audit")).toContain("PASS");
  });
});

test("an agent takes an issue to the queue with the tools alone", async () => {
  const task = {
    id: "T1",
    title: "Do",
    scope: "a.js",
    action: "Fix",
    implementation: ["Do"],
    acceptance: { criteria: ["Done"] },
  };
  const solutions = ["Mend", "Rewrite"].map((description) => ({ description, approach: "So", tasks: [task] }));
  const project = await createProject({
    [SETTINGS]: { actors: { "local/planner": actor(`reply(${JSON.stringify(solutions)})`) } },
  });
  const { use } = await connect(project);
  const [issue] = /ISS-[\d-]+/.exec(await use("issue_create", { title: "It hangs" }));
  expect(await use("issue_list", { status: ["pending"] })).toMatch(/^issues: 1\n.*It hangs/);
  const [, solution] = /\[2\] (\S+) \(1 task\) - Rewrite/.exec(await use("issue_plan"));
  expect(await use("issue_solutions", { issue })).toMatch(/^solutions: 2/);
  expect(await use("issue_bind", { issue, solution })).toBe(`Bound ${issue}: ${solution} (1 task)`);
  expect(await use("issue_queue")).toContain(solution);
  expect(await use("issue_status", { issue })).toContain('"status":"queued"');
});

test("an agent takes a plan through its review with the tools alone", async () => {
  const project = await createProject({ "answer.txt": "0\n", ...bundle() }, { daemon: true });
  const [{ use }, heir, person] = [await connect(project), await connect(project), project.client()];
  expect(await use("plan_validate", { path: "answer.txt/none.md" })).toMatch(/^error: /);
  expect(await use("plan_validate", { path: BUNDLE })).toBe("Plan is valid.");
  expect(await use("plan_submit", { bundle: BUNDLE, ...SEARCH })).toMatch(/^Revision 1/);
  expect(await use("plan_withdraw")).toMatch(/is withdrawn/);
  await use("plan_submit", { bundle: BUNDLE, ...SEARCH });
  const waiting = use("plan_wait");
  const { thread_id: thread } = await person.call("plan.ask", { ...SEARCH, text: "Why?" });
  expect(await waiting).toContain(thread);
  expect(await heir.use("plan_claim", SEARCH)).toContain("Read plan_inbox");
  expect(await heir.use("plan_inbox")).toContain("Why?");
  await heir.use("plan_answer", { thread, markdown: "Because." });
  expect(await heir.use("plan_feedback")).toMatch(/Why\?.*Because\./s);
  expect(await heir.use("plan_show")).toContain("grep -qx 42");

  await person.call("plan.approve", { ...SEARCH, revision: 2, baseline: false });
  expect(await heir.use("plan_complete")).toMatch(/^error: .*not proven/);
  project.write({ "answer.txt": "42\n" });
  await heir.use("audit");
  expect(await heir.use("plan_status")).toMatch(/approved.*verdict: PASS/s);
  expect(await heir.use("plan_complete")).toMatch(/^Plan search is completed/);
});

test("a server that was not passed our variables finds the state in use, or refuses", async () => {
  const project = await createProject(UNANSWERED);
  project.commitAll();
  await project.ok("agents register colleague");
  await project.ok("agents claim colleague theirs.txt");
  const { use } = await connect(project, { PLAN_AUDITOR_HOME: "", PLAN_AUDITOR_SOCKET_DIR: "" });
  const claim = () => use("claim", { paths: ["theirs.txt"] });
  expect(await claim()).toMatch(/^error: .*held by agent colleague/);
  expect(existsSync(project.path("../home/.local/state/plan-auditor"))).toBe(false);

  await project.ok("agents register trial", { env: { PLAN_AUDITOR_HOME: "", XDG_STATE_HOME: project.path("../xdg") } });
  expect(await claim()).toMatch(/^error: .*cannot tell which is in use.*env_vars/s);
  await hookedAgent(project, "one", { realProcess: true }).prompt("go");
  expect(await claim()).toMatch(/^error: .*held by agent colleague/);
});

test("a server that was not passed the key needs the daemon, and says so", async () => {
  const project = await createProject(UNANSWERED);
  project.env.PLAN_AUDITOR_HMAC_KEY = "k".repeat(32);
  await project.ok("agents register colleague");
  await project.ok("agents claim colleague theirs.txt");
  const { use } = await connect(project, { PLAN_AUDITOR_HMAC_KEY: "", PLAN_AUDITOR_SOCKET_DIR: "" });
  expect(await use("claim", { paths: ["theirs.txt"] })).toMatch(/^error: .*started without PLAN_AUDITOR_HMAC_KEY/s);
  await project.ok("supervisor start");
  expect(await use("claim", { paths: ["theirs.txt"] })).toMatch(/^error: .*held by agent colleague/);
});
