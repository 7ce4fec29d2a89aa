import { describe, expect, test } from "vitest";
import { adapterFor } from "../../../client/hooks/hosts";
import { HOSTS } from "../../../shared/choices";
import { copilot, cursor, EDIT, EVENTS, named, opencode, SHELL, tool } from "./samples";

function call(host, payload, eventName?, env = {}) {
  const input = { payload, eventName, env };
  const found = adapterFor(host, input);
  return {
    host: found.host,
    read: () => found.adapter.read(input),
    // As it is printed, with no undefined fields.
    answer: (answer) => JSON.parse(JSON.stringify(found.adapter.answer(answer, input)) ?? "null"),
  };
}

describe.for(HOSTS)("%s", (host) => {
  test.for(EVENTS[host])("reads %s", ([, payload, event]) => {
    expect(call(host, payload).read()).toMatchObject({ event, session: "S", cwd: "/repo" });
  });

  test("has nothing to do for an empty payload", () => {
    expect(call(host, {}).read()).toBeUndefined();
  });
});

test("an edit whose files cannot be told is not passed over in silence", () => {
  expect(call("codex", tool("PreToolUse", "apply_patch", { command: "nonsense" })).read).toThrow(/not claimed/);
});

test.for([
  ["gemini", tool("BeforeTool", "run_shell_command", { command: "ls", dir_path: "app" })],
  [
    "cursor",
    cursor("preToolUse", { tool_name: "Shell", tool_input: { command: "ls", working_directory: "/repo/app" } }),
  ],
  ["opencode", opencode("before", { tool: "bash", args: { command: "ls", workdir: "app" } })],
])("in %s a command's own folder is its cwd, and the project stays the same", ([host, payload]) => {
  expect(call(host, payload).read()).toMatchObject({ event: SHELL, cwd: "/repo/app", projectDir: "/repo" });
});

test.for([
  ["claude", named("SubagentStop", { agent_id: "A" }), "A"],
  ["codex", named("SubagentStop"), "subagent"],
  ["cursor", cursor("subagentStop", { subagent_type: "explore" }), "explore"],
  ["copilot", copilot({ agentId: "A", parentAgentId: "S", agentName: "explore", stopReason: "end_turn" }), "A"],
  ["claude", named("SubagentStop", { agent_id: "A", parent_agent_id: "S", timestamp: "2026-01-01" }), "A"],
  ["opencode", opencode("stop", { subagent: "A" }), "A"],
])("in %s a subagent's stop is not its parent's", ([host, payload, subagent]) => {
  expect(call(host, payload).read()).toMatchObject({ event: { kind: "stop" }, session: "S", subagent });
});

test.for([
  ["cursor", cursor("PreToolUse", { tool_name: "Write", tool_input: { file_path: "a.ts" } }), { permission: "deny" }],
  [
    "copilot",
    tool("PreToolUse", "Edit", { path: "a.ts" }, { timestamp: "2026-01-01" }),
    { permissionDecision: "deny" },
  ],
])("%s is itself when it runs the hooks in Claude's settings", ([host, payload, denial]) => {
  const hook = call("claude", payload);
  expect(hook.host).toBe(host);
  expect(hook.read()).toMatchObject({ event: EDIT, session: "S" });
  expect(hook.answer({ refusal: "no" })).toMatchObject(denial);
});

const ALL = { refusal: "no", context: "news", warning: "mind" };
const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });
const DENY = { permissionDecision: "deny", permissionDecisionReason: "no" };

test.for([
  ["claude", "PreToolUse", {}, null],
  ["claude", "PreToolUse", { context: "news" }, specific("PreToolUse", { additionalContext: "news" })],
  ["codex", "PreToolUse", { refusal: "no" }, specific("PreToolUse", DENY)],
  ["codex", "Stop", ALL, { decision: "block", reason: "no", systemMessage: "mind" }],
  ["codex", "UserPromptSubmit", { refusal: "no" }, null],
  ["gemini", "BeforeTool", {}, {}],
  ["gemini", "BeforeTool", ALL, { decision: "deny", reason: "no", systemMessage: "mind" }],
  ["gemini", "AfterTool", { refusal: "no", context: "news" }, specific("AfterTool", { additionalContext: "news" })],
  ["gemini", undefined, { warning: "mind" }, { systemMessage: "mind" }],
  ["cursor", "preToolUse", {}, { permission: "allow" }],
  ["cursor", undefined, {}, { permission: "allow" }],
  ["cursor", "stop", ALL, { followup_message: "no" }],
  ["cursor", "sessionStart", ALL, { additional_context: "news" }],
  ["copilot", "preToolUse", {}, null],
  ["copilot", "preToolUse", ALL, DENY],
  ["copilot", "preToolUse", { ...ALL, question: "?" }, { permissionDecision: "ask", permissionDecisionReason: "?" }],
  ["copilot", "preToolUse", { warning: "mind" }, { type: "progress", message: "mind" }],
  ["copilot", "agentStop", ALL, { decision: "block", reason: "no" }],
  ["copilot", "postToolUse", ALL, { additionalContext: "news" }],
])("%s on %s is told %j as %j", ([host, event, answer, printed]) => {
  expect(call(host, {}, event).answer(answer)).toEqual(printed);
});
