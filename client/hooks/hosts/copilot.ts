// Copilot sends camelCase payloads to its own hooks, and Claude's names to those that it finds in Claude's settings.
import type { HookEvent } from "../../../shared/protocol/hooks";
import type { Adapter, HookInput } from "../adapter";
import { CLAUDE_TOOLS } from "./claude";
import { answerClaudeEvent, toPermission } from "./claude-protocol";
import { recallParent } from "./copilot-parents";
import { COPILOT_TASK_TOOLS, readNotification, readTaskResult, recallTasks } from "./copilot-tasks";
import { camelCase, type Fields, firstText, promptEvent, unlessEmpty } from "./payload";
import { type Phase, readToolUse, type ToolNames } from "./tools";

export const COPILOT_TOOLS: ToolNames = {
  edit: ["edit", "create", "str_replace_editor", "apply_patch"],
  shell: ["bash"],
  read: ["view", "grep", "rg", "glob"],
  tasks: COPILOT_TASK_TOOLS,
};

const PHASES = new Map<string, Phase>([
  ["preToolUse", "before"],
  ["postToolUse", "after"],
  ["postToolUseFailure", "failed"],
]);
const STOPS = ["agentStop", "stop", "subagentStop"];
const TAKE_CONTEXT = ["sessionStart", "subagentStart", "postToolUse"];

/** Each field, and the event that it gives away when no earlier field is there. */
const TELLTALES: [field: string, event: string][] = [
  ["toolResult", "postToolUse"],
  ["toolName", "preToolUse"],
  ["stopReason", "agentStop"],
  ["agentName", "subagentStart"],
  ["source", "sessionStart"],
  ["prompt", "userPromptSubmitted"],
  ["reason", "sessionEnd"],
];

export const copilotAdapter: Adapter = {
  read(input) {
    const { payload } = input;
    const name = nameOf(input);
    if (name === "") return undefined;
    const cwd = firstText(payload.cwd);
    const phase = PHASES.get(name);
    const tools = "tool_name" in payload ? withClaudeNames() : COPILOT_TOOLS;
    const tool = { name: payload.toolName ?? payload.tool_name, input: payload.toolArgs ?? payload.tool_input };
    // A subagent's start or end must never be taken for its parent's.
    const subagent = firstText(payload.agentId, payload.agent_id, name.startsWith("subagent") && "subagent");
    const isSubagent = subagent !== undefined;
    const happening = phase
      ? readToolUse(tools, { ...tool, phase, cwd })
      : { event: lifeEvent(name, payload, isSubagent), cwd };
    return {
      ...happening,
      ...(phase && phase !== "before" && { event: readTaskResult(happening.event, payload, isSubagent) }),
      // A subagent's calls have a session of their own.
      session: firstText(payload.parentAgentId, payload.parent_agent_id, payload.sessionId, payload.session_id) ?? "",
      subagent,
      projectDir: cwd,
      canTell: TAKE_CONTEXT.includes(name),
    };
  },

  recall: (reading, input) => recallTasks(recallParent(reading, input.env), input),

  answer(answer, input) {
    const { refusal, question, context, warning } = answer;
    const name = nameOf(input);
    const output = unlessEmpty({
      // Whatever else reads Claude's settings and sends a timestamp is likely to want Claude's answer.
      ...("hook_event_name" in input.payload && answerClaudeEvent(answer, input)),
      ...(refusal && name === "preToolUse" && toPermission(refusal, question)),
      ...(refusal && STOPS.includes(name) && { decision: "block", reason: refusal }),
      additionalContext: TAKE_CONTEXT.includes(name) ? context : undefined,
    });
    // Copilot shows a progress line in its timeline. It goes alone, so that it can never spoil a decision.
    return output ?? (warning === undefined ? undefined : { type: "progress", message: warning });
  },
};

function nameOf({ payload, eventName }: HookInput): string {
  const named = firstText(payload.hook_event_name, eventName);
  if (named) return camelCase(named);
  if ("toolName" in payload && "error" in payload) return "postToolUseFailure";
  if ("agentName" in payload && "stopReason" in payload) return "subagentStop";
  return TELLTALES.find(([field]) => field in payload)?.[1] ?? "";
}

function withClaudeNames(): ToolNames {
  const both = (kind: "edit" | "shell" | "read"): string[] => [...COPILOT_TOOLS[kind], ...CLAUDE_TOOLS[kind]];
  return { edit: both("edit"), shell: both("shell"), read: both("read") };
}

function lifeEvent(name: string, payload: Fields, isSubagent: boolean): HookEvent {
  if (name === "subagentStart") return { kind: "start" };
  if (name === "subagentStop") return { kind: "stop" };
  if (name === "notification" && /^(agent|shell)_/.test(firstText(payload.notification_type) ?? ""))
    return { kind: "tasks" };
  // Between those two, a subagent also has a prompt and a stop as a conversation does.
  if (isSubagent) return { kind: "activity" };
  if (name === "sessionStart") return { kind: "start", ...(payload.source === "resume" && { resumed: true }) };
  if (name === "userPromptSubmitted" || name === "userPromptSubmit")
    return readNotification(payload) ?? promptEvent(payload.prompt);
  if (STOPS.includes(name)) return { kind: "stop" };
  return { kind: name === "sessionEnd" ? "end" : "activity" };
}
