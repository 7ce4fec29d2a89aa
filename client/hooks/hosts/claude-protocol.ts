// The events and answers of Claude Code, which Codex has taken over.
import type { HookAnswer, HookEvent } from "../../../shared/protocol/hooks";
import type { HookInput, Reading } from "../adapter";
import { readNotifications, readRunningTasks } from "./claude-tasks";
import { type Fields, firstText, promptEvent, unlessEmpty } from "./payload";
import { type Phase, readToolUse, type ToolNames } from "./tools";

const PHASES = new Map<string, Phase>([
  ["PreToolUse", "before"],
  ["PostToolUse", "after"],
  ["PostToolUseFailure", "failed"],
]);
/** In these, Claude Code is reported to take a question for a yes. */
const UNASKED_MODES = ["bypassPermissions", "auto"];
const TAKE_CONTEXT = ["SessionStart", "SubagentStart", "UserPromptSubmit", ...PHASES.keys()];

export function readClaudeEvent(tools: ToolNames, input: HookInput, cwd: string | undefined): Reading | undefined {
  const { payload } = input;
  const name = nameOf(input);
  if (name === "") return undefined;
  const phase = PHASES.get(name);
  const happening = phase
    ? readToolUse(tools, { phase, name: payload.tool_name, input: payload.tool_input, call: payload.tool_use_id, cwd })
    : { event: lifeEvent(name, payload), cwd };
  return {
    ...happening,
    session: firstText(payload.session_id) ?? "",
    // A subagent's start or end must never be taken for its parent's.
    subagent: firstText(payload.agent_id, name.startsWith("Subagent") && "subagent"),
    canTell: TAKE_CONTEXT.includes(name),
  };
}

/** Holds no key that the event's schema lacks: one such key makes Codex drop the whole answer. */
export function answerClaudeEvent(answer: HookAnswer, input: HookInput): object | undefined {
  const { refusal, context, warning } = answer;
  const question = UNASKED_MODES.includes(input.payload.permission_mode as string) ? undefined : answer.question;
  const name = nameOf(input);
  const specific = unlessEmpty({
    ...(refusal && name === "PreToolUse" && toPermission(refusal, question)),
    additionalContext: TAKE_CONTEXT.includes(name) ? context : undefined,
  });
  return unlessEmpty({
    ...(refusal && (name === "Stop" || name === "SubagentStop") && { decision: "block", reason: refusal }),
    hookSpecificOutput: specific && { hookEventName: name, ...specific },
    systemMessage: warning,
  });
}

export function toPermission(refusal: string, question: string | undefined): Fields {
  return { permissionDecision: question ? "ask" : "deny", permissionDecisionReason: question ?? refusal };
}

function nameOf({ payload, eventName }: HookInput): string {
  return firstText(payload.hook_event_name, eventName) ?? "";
}

function lifeEvent(name: string, payload: Fields): HookEvent {
  switch (name) {
    case "SessionStart":
      return payload.source === "resume" ? { kind: "start", resumed: true } : { kind: "start" };
    case "SubagentStart":
      return { kind: "start" };
    case "UserPromptSubmit":
      return readNotifications(payload) ?? promptEvent(payload.prompt, payload.turn_id ?? payload.prompt_id);
    case "Stop":
    case "SubagentStop":
      return { kind: "stop", ...readRunningTasks(payload) };
    case "StopFailure":
    case "Interrupt":
      return { kind: "stop", interrupted: true };
    case "SessionEnd":
      return { kind: "end" };
    default:
      return { kind: "activity" };
  }
}
