import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { adapterFor } from "../../../client/hooks/hosts";
import { HOSTS } from "../../../shared/choices";
import { hookEventSchema } from "../../../shared/protocol/hooks";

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

const named = (name, fields = {}) => ({ session_id: "S", cwd: "/repo", hook_event_name: name, ...fields });
const tool = (event, name, input, fields = {}) => named(event, { tool_name: name, tool_input: input, ...fields });
const cursor = (name, fields = {}) => ({
  conversation_id: "S",
  cursor_version: "3.0",
  workspace_roots: ["/repo"],
  hook_event_name: name,
  ...fields,
});
const copilot = (fields) => ({ sessionId: "S", timestamp: 1, cwd: "/repo", ...fields });
const opencode = (event, fields = {}) => ({ event, session: "S", directory: "/repo", ...fields });
const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const MOVE = patch("*** Update File: a.ts", "*** Move to: b c.ts", "@@", "-x", "+y", "*** Delete File: d.ts");
const MOVED = { kind: "edit", paths: ["a.ts", "b c.ts", "d.ts"] };
const EDIT = { kind: "edit", phase: "before", paths: ["a.ts"] };
const SHELL = { kind: "shell", phase: "before", command: "ls" };
const CLAIM = { kind: "mcp", tool: "claim", input: { paths: ["a"] } };

const EVENTS = {
  claude: [
    ["an edit", tool("PreToolUse", "Edit", { file_path: "a.ts" }, { tool_use_id: "c" }), { ...EDIT, call: "c" }],
    ["a notebook's edit", tool("PreToolUse", "NotebookEdit", { notebook_path: "a.ts" }), EDIT],
    ["a failed edit", tool("PostToolUseFailure", "Write", { file_path: "a.ts" }), { ...EDIT, phase: "failed" }],
    [
      "a background command",
      tool("PreToolUse", "Bash", { command: "ls", run_in_background: true }),
      { ...SHELL, background: true },
    ],
    ["a search", tool("PreToolUse", "Grep", { path: "src" }), { kind: "read", paths: ["src"] }],
    ["a search with no path", tool("PreToolUse", "Grep", { pattern: "x" }), { kind: "activity" }],
    ["our MCP tool", tool("PreToolUse", "mcp__plan-auditor__claim", CLAIM.input), CLAIM],
    ["another server's tool", tool("PreToolUse", "mcp__other__claim", { path: "a" }), { kind: "activity" }],
    ["a prompt", named("UserPromptSubmit", { prompt: "x".repeat(5000) }), { kind: "prompt", text: "x".repeat(1000) }],
    ["a stop", named("Stop", { background_tasks: [] }), { kind: "stop", tasks: [] }],
    ["a stop to wait", named("Stop", { background_tasks: [{ id: "t" }] }), { kind: "stop", tasks: ["t"] }],
    ["a failed turn", named("StopFailure"), { kind: "stop", interrupted: true }],
    ["a future event", named("Novelty"), { kind: "activity" }],
  ],
  codex: [
    ["a patch", tool("PreToolUse", "apply_patch", { command: MOVE }), MOVED],
    ["a patch with CRLF", tool("PreToolUse", "apply_patch", { command: MOVE.replaceAll("\n", "\r\n") }), MOVED],
    ["an indented header", tool("PreToolUse", "apply_patch", { command: patch("  *** Add File: a.ts") }), EDIT],
    [
      "a patch to a file that quotes a patch",
      tool("PreToolUse", "apply_patch", {
        command: patch("*** Update File: a.ts", " *** Add File: x", "+*** Add File: y"),
      }),
      EDIT,
    ],
    ["a review", tool("PreToolUse", "apply_patch", { command: MOVE }, { review_only: true }), { rehearsal: true }],
    [
      "a remote patch",
      tool("PreToolUse", "apply_patch", { command: MOVE }, { tool_target_is_remote: true }),
      { kind: "activity" },
    ],
    ["our MCP tool", tool("PreToolUse", "mcp__plan_auditor__claim", CLAIM.input), CLAIM],
    ["the end", named("SessionEnd"), { kind: "end" }],
  ],
  gemini: [
    ["an edit", tool("BeforeTool", "replace", { file_path: "a.ts" }), EDIT],
    [
      "a failed edit",
      tool("AfterTool", "replace", { file_path: "a.ts" }, { tool_response: { error: {} } }),
      { phase: "failed" },
    ],
    [
      "a read of many files",
      tool("BeforeTool", "read_many_files", { include: ["a", "b"] }),
      { kind: "read", paths: ["a", "b"] },
    ],
    ["our MCP tool", tool("BeforeTool", "mcp_plan-auditor_claim", CLAIM.input), CLAIM],
    [
      "a prompt after our briefing",
      named("BeforeAgent", { prompt: "<hook_context>a\nb</hook_context>\n\ngo" }),
      { text: "go" },
    ],
    ["a stop", named("AfterAgent"), { kind: "stop" }],
  ],
  cursor: [
    ["an edit", cursor("preToolUse", { tool_name: "Write", tool_input: { path: "a.ts" } }), EDIT],
    ["a bare patch", cursor("preToolUse", { tool_name: "ApplyPatch", tool_input: MOVE }), MOVED],
    ["our MCP tool", cursor("preToolUse", { tool_name: "MCP:claim", tool_input: CLAIM.input }), CLAIM],
    ["a prompt", cursor("beforeSubmitPrompt", { prompt: "go" }), { kind: "prompt", text: "go" }],
    ["an aborted turn", cursor("stop", { status: "aborted" }), { kind: "stop", interrupted: true }],
  ],
  copilot: [
    ["an edit whose arguments are text", copilot({ toolName: "edit", toolArgs: '{"path":"a.ts"}' }), EDIT],
    ["a bare patch", copilot({ toolName: "apply_patch", toolArgs: MOVE }), MOVED],
    [
      "the editor's view",
      copilot({ toolName: "str_replace_editor", toolArgs: { command: "view", path: "a" } }),
      { kind: "read" },
    ],
    [
      "a finished command",
      copilot({ toolName: "bash", toolArgs: { command: "ls" }, toolResult: {} }),
      { ...SHELL, phase: "after" },
    ],
    [
      "a failed command",
      copilot({ toolName: "bash", toolArgs: { command: "ls" }, error: "x" }),
      { ...SHELL, phase: "failed" },
    ],
    ["our MCP tool", copilot({ toolName: "plan-auditor-claim", toolArgs: CLAIM.input }), CLAIM],
    ["a start", copilot({ source: "new", initialPrompt: "go" }), { kind: "start" }],
    ["a stop", copilot({ stopReason: "end_turn" }), { kind: "stop" }],
  ],
  opencode: [
    ["an edit", opencode("before", { tool: "write", args: { filePath: "a.ts" } }), EDIT],
    ["a patch", opencode("before", { tool: "apply_patch", args: { patchText: MOVE } }), MOVED],
    ["our MCP tool", opencode("before", { tool: "plan-auditor_claim", args: CLAIM.input }), CLAIM],
    ["an aborted turn", opencode("stop", { interrupted: true }), { kind: "stop", interrupted: true }],
  ],
};

describe.for(HOSTS)("%s", (host) => {
  test.for(EVENTS[host])("reads %s", ([, payload, event]) => {
    expect(call(host, payload).read()).toMatchObject({ event, session: "S", cwd: "/repo" });
  });

  test("makes a valid event, or none, of a payload with any field spoilt", () => {
    const payloads = fc.constantFrom(...EVENTS[host].map(([, payload]) => payload));
    fc.assert(
      fc.property(payloads, fc.nat(), fc.jsonValue(), (payload, index, junk) => {
        const keys = Object.keys(payload);
        const hook = call(host, { ...payload, [keys[index % keys.length]]: junk });
        hook.answer({ refusal: "no", context: "news", warning: "mind" });
        try {
          hookEventSchema.optional().parse(hook.read()?.event);
        } catch (error) {
          expect(error.message).toMatch(/^cannot tell which files/);
        }
      }),
      { numRuns: 500 },
    );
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
  ["copilot", copilot({ agentId: "1", agentName: "explore", stopReason: "end_turn" }), "explore"],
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
  ["copilot", "agentStop", ALL, { decision: "block", reason: "no" }],
  ["copilot", "postToolUse", ALL, { additionalContext: "news" }],
])("%s on %s is told %j as %j", ([host, event, answer, printed]) => {
  expect(call(host, {}, event).answer(answer)).toEqual(printed);
});
