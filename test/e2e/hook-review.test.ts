import { expect, test } from "vitest";
import { createProject, SETTINGS } from "../support/fixtures";
import { hookedAgent, OUR_CLI, SILENCE } from "../support/hooked";
import { BUNDLE, bundle, SEARCH } from "../support/reviewing";

async function withProposal(folder = BUNDLE, { daemon = false } = {}) {
  const project = await createProject({ "answer.txt": "0\n", ...bundle({ folder }) }, { daemon });
  const [agent, client] = [hookedAgent(project, "a"), project.client()];
  // Only the hook's announcement tells whose call this is.
  const submit = `plan submit ${folder} --task T-1 --name search`;
  await agent.use("Bash", { command: `${OUR_CLI} ${submit}` }, () => project.ok(submit));
  expect(await client.call("plan.list", {})).toMatchObject([{ agent: agent.id }]);
  return { project, agent, person: (method, params = {}) => client.call(`plan.${method}`, { ...SEARCH, ...params }) };
}

test("until approval an agent edits only its bundle and may stop; then the sealed checks hold it", async () => {
  const { project, agent, person } = await withProposal(BUNDLE, { daemon: true });
  expect((await agent.write("answer.txt", "42\n")).refusal).toMatch(/answer\.txt.*waiting for a decision.*plan wait/);
  expect((await agent.ask("echo 42 > answer.txt")).refusal).toContain("You may not change answer.txt");
  expect((await hookedAgent(project, "a", { subagent: "s" }).write("b.txt")).refusal).toContain("b.txt");
  expect((await agent.ask(`${OUR_CLI} plan --task T-1 approve --revision 1`)).refusal).toContain("for the operator");
  expect(await agent.write(`${BUNDLE}/draft.js`)).toEqual(SILENCE);
  expect(await agent.ask("grep -r x . > ../notes.txt")).toEqual(SILENCE);
  const other = hookedAgent(project, "other");
  expect([await other.write("b.txt"), await other.stop()]).toEqual([SILENCE, SILENCE]);
  expect(await agent.stop()).toEqual({ warning: expect.stringContaining("waiting for a decision") });

  await person("request_changes");
  expect((await agent.write("answer.txt")).refusal).toContain("sent back for changes");
  await person("reject");
  await project.client({ agent: "decoy" }).call("plan.claim", SEARCH);
  expect((await agent.write("answer.txt")).refusal).toContain("is rejected");
  expect((await agent.start()).context).toContain("Your plan search is rejected");
  await project.client({ agent: agent.id }).call("plan.claim", SEARCH);
  await person("reopen");
  await person("approve", { revision: 1, baseline: false });

  expect((await agent.write("answer.txt", "41\n")).context).toMatch(/is approved.*You may start/);
  expect((await agent.stop()).refusal).toContain("The work is not done");
  await agent.write("answer.txt", "42\n");
  expect(await agent.stop()).toEqual(SILENCE);
});

test("a held agent's shell may look and test, and not rewrite", async () => {
  const { project, agent, person } = await withProposal();
  for (const command of ["git apply x.diff", "touch a.js"])
    expect((await agent.ask(command)).refusal, command).toContain("You may not change");
  for (const command of ["npm test", `sed -i s/a/b/ ${BUNDLE}/plan.md`, "cd /tmp && patch -p1 <x", "tee /dev/null"])
    expect(await agent.ask(command), command).toEqual(SILENCE);
  expect((await agent.use("mcp__files__write_file", { path: project.path("a.js") })).refusal).toContain("a.js");

  const alternative = () => agent.write(".plan-auditor/plans/other/plan.md");
  expect((await alternative()).refusal).toBeDefined();
  await person("reject");
  expect((await alternative()).refusal).toBeUndefined();
  expect((await hookedAgent(project, "new").start()).context).toContain("has rejected plan search");
});

test("submitting the workspace itself frees only the plan's files", async () => {
  const { agent } = await withProposal(".");
  expect((await agent.write("src/a.js")).refusal).toContain("You may not change src/a.js");
  expect(await agent.write("plan.md")).toEqual(SILENCE);
});

test("an agent that was launched for the task is held too, until a withdrawal, a pause or a later approval", async () => {
  const { project, agent, person } = await withProposal();
  const launched = hookedAgent(project, "b", { env: { PLAN_AUDITOR_TASK_ID: "T-1" } });
  expect((await launched.write("b.txt")).refusal).toContain("waiting for a decision");
  await project.client().call("pause", { seconds: 60 });
  expect((await launched.write("b.txt")).refusal).toBeUndefined();
  await project.client().call("pause", { seconds: 0 });
  await person("withdraw");
  expect((await launched.write("b.txt")).refusal).toBeUndefined();

  const submit = (name) => project.client({ agent: agent.id }).call("plan.submit", { ...SEARCH, name, bundle: BUNDLE });
  await submit("search");
  await person("reject", { revision: 2 });
  await submit("instead");
  await person("approve", { name: "instead", revision: 1, baseline: false });
  expect((await agent.write("answer.txt")).refusal).toBeUndefined();
});

test("when switched on, leaving Claude Code's plan mode submits the plan, and is allowed once that is approved", async () => {
  const project = await createProject({ [SETTINGS]: {} });
  const [agent, client] = [hookedAgent(project, "a", { realProcess: true }), project.client()];
  const leave = (tool_input) => agent.send("PreToolUse", { tool_name: "ExitPlanMode", tool_input });
  const person = (method, params) => client.call(`plan.${method}`, { plan: "plan-mode", ...params });
  expect([await leave({ plan: "# First" }), await client.call("plan.list", {})]).toEqual([SILENCE, []]);

  project.write({ [SETTINGS]: { review_plan_mode: true }, "../plan.md": "# Second\r\n" });
  expect((await leave({ plan: "```mermaid\nnonsense\n```" })).refusal).toMatch(/plan\.md:2.*Mend it/s);
  expect((await leave({ plan: "# First" })).refusal).toContain("as revision 1");
  expect((await leave({ plan: "# First" })).refusal).toContain("is waiting for a decision");
  await person("comment", { body: "name the files", selected_text: "First" });
  await person("request_changes");
  expect((await leave({ plan: "# First" })).refusal).toContain('On "First" in revision 1: name the files');
  await leave({ plan: "# First", planFilePath: project.path("plans/first.md") });
  expect(await agent.write("plans/first.md", "# Second")).toEqual(SILENCE);
  expect((await leave({ planFilePath: project.path("../plan.md") })).refusal).toContain("as revision 2");
  expect((await agent.write("a.txt")).refusal).toContain("waiting for a decision");
  await person("approve", { revision: 2 });
  expect(await leave({ plan: "# Second" })).toEqual({ context: expect.stringContaining("Your plan is approved") });
  expect((await client.call("plan.list", {}))[0]).toMatchObject({ title: "Second", agent: agent.id });
});
