// The plugin, in the real Claude Code.
import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { enlist } from "../support/agents";
import { createProject } from "../support/fixtures";
import { CLI, REPOSITORY } from "../support/project.mjs";
import { ONE_STEP, seal } from "../support/proving";
import { CLAUDE, programOf, requireHost, runHost } from "../support/real-hosts";
import { startModel } from "../support/scripted-model";

const PLUGIN = join(REPOSITORY, "dist", "claude-plugin");
const SERVER = "mcp__plugin_plan-auditor_plan-auditor";

test("the plugin is valid, and brings the hooks, the tools and the commands", { timeout: 180_000 }, async (context) => {
  requireHost(context, CLAUDE);
  const project = await createProject(ONE_STEP);
  project.commitAll();
  symlinkSync(CLI, join(project.base, "plan-auditor"));
  project.env.PATH = project.base + delimiter + project.env.PATH;
  const { env } = CLAUDE.prepare(project, (await startModel([])).url);
  await project.ok(["plugin", "validate", "--strict", PLUGIN], { program: [programOf(CLAUDE)], env });
  await seal(project);
  const agents = await enlist(project, "colleague");
  await agents.claim("colleague", "theirs.txt");

  const script = [
    CLAUDE.write("theirs.txt", "mine"),
    { name: "ToolSearch", input: { query: `select:${SERVER}__claim` } },
    { name: `${SERVER}__claim`, input: { paths: ["mine.txt"] } },
  ];
  const flags = ["--plugin-dir", PLUGIN, "--allowedTools", SERVER];
  const { heard, output } = await runHost(project, CLAUDE, script, { flags });
  expect(heard[1]).toContain("theirs.txt is held by agent colleague");
  expect(output).toContain('"plan-auditor:issue-queue"');
  // The hook knew the tool, so the claim is the conversation's, and not the server's own.
  expect(JSON.stringify((await agents.records("agent.claimed")).at(-1))).toMatch(/claude-.*mine\.txt/);
});
