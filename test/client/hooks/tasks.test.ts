// The payloads have the fields that Claude Code 2.1.358 and Codex 0.177.3 sent.
import { expect, test } from "vitest";
import { adapterFor } from "../../../client/hooks/hosts";

const note = (id, rest) => `<task-notification>\n<task-id>${id}</task-id>\n${rest}\n</task-notification>`;
const prompt = (text) => ({ hook_event_name: "UserPromptSubmit", prompt_id: "p", prompt: text });
const result = (tool_name, tool_input, tool_response) => ({
  hook_event_name: "PostToolUse",
  tool_name,
  tool_input,
  tool_response,
});
const DONE = "<status>completed</status>\n<summary>It ended</summary>";

test.for([
  ["claude", prompt(note("a", DONE) + note("b", DONE)), { text: "It ended", turn: "p", ended: ["a", "b"] }],
  ["claude", prompt(note("a", "<summary>m</summary><event><status>up</status></event>")), { ended: [] }],
  ["claude", prompt(`What is ${note("a", DONE)}?`), { text: expect.stringContaining("What is"), turn: "p" }],
  ["claude", result("Bash", { command: "make" }, { backgroundTaskId: "b" }), { background: true, task: "b" }],
  ["claude", result("Monitor", { command: "make" }, { taskId: "m" }), { command: "make", task: "m" }],
  ["claude", result("Agent", {}, { status: "async_launched", agentId: "a" }), { kind: "tasks", began: ["a"] }],
  ["claude", result("Agent", {}, { status: "completed", agentId: "a" }), { kind: "tasks", ended: ["a"] }],
  ["claude", result("TaskStop", { task_id: "name" }, { task_id: "a" }), { kind: "tasks", ended: ["a"] }],
  ["claude", { hook_event_name: "Interrupt" }, { kind: "stop", interrupted: true }],
  ["claude", { hook_event_name: "Stop", background_tasks: [{ id: "a", type: "subagent" }] }, { delegated: true }],
  ["codex", { hook_event_name: "SubagentStart", agent_id: "a", transcript_path: "/" }, { kind: "start", task: "a" }],
  ["codex", result("multi_agent_v1close_agent", { target: "a" }, "{}"), { ended: ["a", "/root/a"] }],
])("%s: %j", ([host, payload, expected]) => {
  const input = { payload, eventName: undefined, env: {} };
  expect(adapterFor(host, input).adapter.read(input).event).toMatchObject(expected);
});
