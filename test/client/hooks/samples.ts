// Each host's payloads, and the events that they stand for.
export const named = (name, fields = {}) => ({ session_id: "S", cwd: "/repo", hook_event_name: name, ...fields });
export const tool = (event, name, input, fields = {}) =>
  named(event, { tool_name: name, tool_input: input, ...fields });
export const cursor = (name, fields = {}) => ({
  conversation_id: "S",
  cursor_version: "3.0",
  workspace_roots: ["/repo"],
  hook_event_name: name,
  ...fields,
});
export const copilot = (fields) => ({ sessionId: "S", timestamp: 1, cwd: "/repo", ...fields });
export const opencode = (event, fields = {}) => ({ event, session: "S", directory: "/repo", ...fields });
const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const MOVE = patch("*** Update File: a.ts", "*** Move to: b c.ts", "@@", "-x", "+y", "*** Delete File: d.ts");
const MOVED = { kind: "edit", paths: ["a.ts", "b c.ts", "d.ts"] };
export const EDIT = { kind: "edit", phase: "before", paths: ["a.ts"] };
export const SHELL = { kind: "shell", phase: "before", command: "ls" };
const CLAIM = { kind: "mcp", tool: "claim", input: { paths: ["a"] } };

export const EVENTS = {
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
    ["our plugin's MCP tool", tool("PreToolUse", "mcp__plugin_plan-auditor_plan-auditor__claim", CLAIM.input), CLAIM],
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
