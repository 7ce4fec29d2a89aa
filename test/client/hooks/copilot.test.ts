// The payloads and the transcript's lines are those of Copilot CLI 1.0.102, less the fields that are not read.
import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { copilotAdapter } from "../../../client/hooks/hosts/copilot";
import { followTasks, isBehind } from "../../../client/hooks/hosts/copilot-transcript";
import { createProject } from "../../support/fixtures";
import { copilot } from "./samples";

const result = (content, more = {}) => ({ type: "tool.execution_complete", data: { result: { content } }, ...more });
const notified = (kind) => ({ type: "system.notification", data: { kind } });
const STARTED = "<command started in background with shellId: 0>";
const SLOW = "output\n<command with shellId: 0 is still running after 30 seconds. You will be notified.>";
const [START, SUBAGENT] = [result(STARTED), { type: "subagent.started", agentId: "A" }];
const DONE = { type: "subagent.completed", agentId: "A" };
const MESSAGE = { type: "user.message", agentId: "A" };
const IDLE = {
  type: "tool.execution_complete",
  data: { toolTelemetry: { properties: { agent_id: "A", status: "idle" } } },
};
const toLines = (events) => events.map((event) => JSON.stringify(event));

test.for([
  ["a background command", [START], ["shell-0"]],
  ["a command that outlasts its wait", [result(SLOW)], ["shell-0"]],
  ["one that has ended", [START, notified({ type: "shell_completed", shellId: "0" })], []],
  ["one that was read to its end", [START, result("\n<shellId: 0 completed with exit code 3>")], []],
  ["one that was stopped", [START, result("<command with id: 0 stopped>")], []],
  ["a detached one", [result("<command started in detached background with shellId: 0>")], []],
  ["a subagent's", [result(STARTED, { agentId: "A" })], []],
  ["one that only prints those words", [result(`${STARTED}\n<shellId: 1 completed with exit code 0>`)], []],
  ["a resumed conversation", [START, SUBAGENT, { type: "session.resume" }], []],
  ["a subagent", [SUBAGENT], ["A"]],
  ["one that has failed", [SUBAGENT, { type: "subagent.failed", agentId: "A" }], []],
  ["one that was given more work", [SUBAGENT, DONE, MESSAGE], ["A"]],
  ["one that is idle again", [SUBAGENT, DONE, MESSAGE, notified({ type: "agent_idle", agentId: "A" })], []],
  ["one that was waited for", [SUBAGENT, DONE, MESSAGE, IDLE], []],
])("what runs after %s", ([, events, running]) => {
  const { commands, subagents } = followTasks(['"type":"subagent.started", cut short', ...toLines(events)]);
  expect([...commands, ...subagents]).toEqual(running);
});

test("earlier events and the transcript complete a payload", async () => {
  const project = await createProject();
  mkdirSync(project.path("../state/sessions"), { recursive: true });
  const read = (eventName, fields) => {
    const input = { payload: copilot(fields), eventName, env: project.env };
    return copilotAdapter.recall(copilotAdapter.read(input), input);
  };
  const keep = (...events) =>
    project.write({ "../home/.copilot/session-state/S/events.jsonl": toLines(events).join("\n") });

  read("subagentStart", { agentId: "A", parentAgentId: "S" });
  read("subagentStart", { sessionId: "another", agentId: "B", parentAgentId: "A" });
  const edit = { toolName: "edit", toolArgs: { path: "a" } };
  const nested = read("preToolUse", { sessionId: "B", agentId: "B", parentAgentId: "A", ...edit });
  expect(nested).toMatchObject({ session: "S", subagent: "B" });
  expect(read("userPromptSubmitted", { sessionId: "A", prompt: "go" })).toMatchObject({ session: "S", subagent: "A" });

  const end = () => read("sessionEnd", { reason: "complete" }).event.kind;
  expect([read("agentStop", {}).event, end()]).toEqual([{ kind: "stop" }, "end"]);
  keep(START, SUBAGENT);
  expect(read("agentStop", {}).event).toEqual({ kind: "stop", tasks: ["shell-0", "A"], delegated: true });
  expect([end(), read("sessionEnd", { reason: "user_exit" }).event.kind]).toEqual(["activity", "end"]);

  keep(SUBAGENT, { type: "subagent.failed", agentId: "A" });
  const prompt =
    '<system_notification>\nShell command "d" (shellId: 0) has exited with exit code 3.\n</system_notification>';
  expect(read("userPromptSubmitted", { prompt }).event.ended).toEqual(["A", "shell-0"]);
  expect(read("postToolUseFailure", { toolName: "task", error: "400" }).event).toEqual({ kind: "tasks", ended: ["A"] });
  expect(read("notification", { notification_type: "agent_completed" }).event).toEqual({ kind: "tasks", ended: ["A"] });
  keep({ ...SUBAGENT, data: { agentDisplayName: "helper" } });
  const fail = (name) => read("postToolUseFailure", { toolName: "task", toolArgs: { name }, error: "400" }).event.ended;
  expect([fail("helper"), fail("another")]).toEqual([["A"], []]);
  const news = { notification_type: "agent_completed", message: 'Agent "helper" (general-purpose) has failed.' };
  expect(read("notification", news).event.ended).toEqual(["A"]);
  const slow = { toolName: "bash", toolArgs: { command: "make" }, toolResult: { textResultForLlm: SLOW } };
  expect(read("postToolUse", slow).event).toMatchObject({ background: true, task: "shell-0" });
});

test.each([
  ["an earlier line", ['{"timestamp":"1970-01-01T00:00:01.000Z"}', ""], 2000, true],
  ["a later one that is cut short", ['{"timestamp":"1970-01-01T00:00:01.000Z"}', '{"timest'], 2000, true],
  ["the event's own line", ['{"timestamp":"1970-01-01T00:00:02.000Z"}', ""], "1970-01-01T00:00:02.000Z", false],
  ["a line with no time", ["{}", ""], 2000, false],
  ["anything, for an event with no time", ['{"timestamp":"1970-01-01T00:00:01.000Z"}', ""], undefined, false],
])("whether a transcript is behind that ends in %s", (_, lines, timestamp, expected) => {
  expect(isBehind(lines, { timestamp })).toBe(expected);
});
