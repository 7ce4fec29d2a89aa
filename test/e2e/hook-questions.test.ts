// With on_conflict "ask". A host reports a yes only by the tool's end, and a no not at all.
import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../shared/limits";
import { enlist } from "../support/agents";
import { createProject, SETTINGS } from "../support/fixtures";
import { hookedAgent, runHookInProcess } from "../support/hooked";
import { journalOf } from "../support/journal";

const bash = (command: string) => ({ tool_name: "Bash", tool_input: { command } });
const write = (file_path: string) => ({ tool_name: "Write", tool_input: { file_path } });

async function setUp() {
  const project = await createProject({ [SETTINGS]: { on_conflict: "ask" }, "a.txt": "old", ".gitignore": ".env\n" });
  project.commitAll();
  const [owner, actor] = [hookedAgent(project, "owner"), hookedAgent(project, "actor")];
  await owner.write("a.txt", "an hour of work");
  await owner.write(".env", "a setting");
  const decide = async (tool, host = "claude") => {
    const payload = { session_id: "actor", cwd: project.root, hook_event_name: "PreToolUse", ...tool };
    const { permissionDecision, permissionDecisionReason } = (await runHookInProcess(project, payload, { host }))
      .hookSpecificOutput;
    return `${permissionDecision}: ${permissionDecisionReason}`;
  };
  return { project, owner, actor, decide, journal: journalOf(project), agents: await enlist(project) };
}

test("only what overwrites work that can be saved is asked about, and a no leaves nothing behind", async () => {
  const { project, actor, decide, journal, agents } = await setUp();
  expect(await decide(bash("git reset --hard; plan-auditor pause --for 1h"))).toMatch(/^deny: .*for the operator/);
  expect(await decide(bash("git reset --hard && plan-auditor changes restore"))).toMatch(/^deny: .*would discard/);
  expect(await decide(bash("git add -A"))).toMatch(/^deny: .*would stage/);
  expect(await decide(write(SETTINGS))).toMatch(/^deny: .*for the operator/);
  expect(await decide(bash("git reset --hard"), "codex")).toMatch(/^deny: /);
  expect(await agents.records("agent.denied")).toHaveLength(5);

  expect(await decide({ ...write("a.txt"), permission_mode: "bypassPermissions" })).toMatch(/^deny: /);
  expect(await decide(write("a.txt"))).toMatch(/^ask: .*a\.txt is held by agent claude-owner.* Allow it\?/);
  expect(await decide(bash("rm a.txt .env"))).toMatch(/^ask: .*would discard a\.txt.* Allow it\?/);
  expect([await agents.held(actor.id), (await agents.records("agent.denied")).length]).toEqual([[], 5]);
  await actor.stop();
  project.write({ "a.txt": "an hour of work, and the person's", ".env": "another setting" });
  await project.ok("changes list");
  expect(journal.lines({ agents: [actor.id] })).toEqual([]);
  await project.cli("changes restore --yes");
  expect(project.read(".env")).toBe("another setting");

  truncateSync(project.path(".env"), LIMITS.keptFileBytes + 1);
  for (const tool of [write(".env"), bash("rm .env")]) expect(await decide(tool)).toMatch(/^deny: /);
});

test("an allowed edit starts from the owner's latest work, which can be restored", async () => {
  const { project, owner, actor, decide, journal, agents } = await setUp();
  expect(await decide(write("a.txt"))).toMatch(/^ask/);
  await owner.write("a.txt", "two hours of work");
  project.write({ "a.txt": "mine" });
  await actor.send("PostToolUse", write("a.txt"));

  expect(journal.lines().slice(-2)).toEqual([
    "owner a.txt: an hour of work > two hours of work",
    "actor a.txt: two hours of work > mine",
  ]);
  expect(await agents.held(owner.id)).toContain("a.txt");
  expect((await owner.look()).context).toContain("was destroyed by agent claude-actor");
  await project.ok("changes restore --yes");
  expect(project.read("a.txt")).toBe("two hours of work");
});

test("an allowed command is the agent's, even if it is seen before its end, and all of it can be restored", async () => {
  const { project, actor, decide, journal } = await setUp();
  const command = "git reset -q --hard && git clean -fdxq";
  expect(await decide(bash(command))).toMatch(/^ask/);
  await project.ok([command], { program: ["sh", "-c"] });
  await project.ok("changes list");
  await actor.send("PostToolUse", bash(command));

  expect(journal.lines().at(-1)).toBe("actor a.txt: an hour of work > old");
  await project.ok("changes restore --yes");
  expect([project.read("a.txt"), project.read(".env")]).toEqual(["an hour of work", "a setting"]);
});
