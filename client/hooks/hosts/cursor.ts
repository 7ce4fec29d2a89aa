import type { HookEvent } from "../../../shared/protocol/hooks";
import type { Adapter, HookInput } from "../adapter";
import { UNCHECKED } from "../unchecked";
import { camelCase, type Fields, firstText, isText, listOf, promptEvent } from "./payload";
import { type Phase, readToolUse, type ToolNames } from "./tools";

export const CURSOR_TOOLS: ToolNames = {
  edit: ["Write", "Delete", "Edit", "StrReplace", "EditNotebook", "ApplyPatch"],
  shell: ["Shell", "Bash"],
  read: ["Read", "Grep", "Glob"],
};

const PHASES = new Map<string, Phase>([
  ["preToolUse", "before"],
  ["postToolUse", "after"],
  ["postToolUseFailure", "failed"],
]);
const MAX_ROOTS = 20;
const TAKE_CONTEXT = ["sessionStart", "postToolUse"];

/** Cursor names an MCP tool without its server. */
const OUR_MCP_TOOL = /^MCP:(claim|release|status|run|audit|block|tests_explain|changes_restore)$/;

export const cursorAdapter: Adapter = {
  read(input) {
    const { payload, env } = input;
    const name = nameOf(input);
    if (name === "") return undefined;
    const [projectDir = firstText(env.CURSOR_PROJECT_DIR), ...otherDirs] = listOf(payload.workspace_roots)
      .slice(0, MAX_ROOTS)
      .filter(isText);
    const cwd = firstText(payload.cwd, projectDir);
    const phase = PHASES.get(name);
    const tool = firstText(payload.tool_name)?.replace(OUR_MCP_TOOL, "plan-auditor:$1");
    const isSubagent = name.startsWith("subagent");
    return {
      ...(phase
        ? readToolUse(CURSOR_TOOLS, { phase, name: tool, input: payload.tool_input, call: payload.tool_use_id, cwd })
        : { event: lifeEvent(name, payload), cwd }),
      session:
        firstText(isSubagent && payload.parent_conversation_id, payload.conversation_id, payload.session_id) ?? "",
      // Its type is all that a subagent's start and its stop have in common.
      subagent: isSubagent ? firstText(payload.subagent_type, "subagent") : undefined,
      projectDir,
      otherDirs: otherDirs.length > 0 ? otherDirs : undefined,
      canTell: TAKE_CONTEXT.includes(name),
    };
  },

  // Cursor has been seen to deny a tool when the answer is empty or has no `permission`.
  answer({ refusal, context, warning }, input) {
    const name = nameOf(input);
    if (name === "preToolUse" && refusal) return { permission: "deny", user_message: refusal, agent_message: refusal };
    if (["preToolUse", "subagentStart", ""].includes(name)) return { permission: "allow", user_message: warning };
    if (name === "beforeSubmitPrompt") return { continue: true, user_message: warning };
    // A stop's only way to the person is the next message. It is sent once, so that it cannot make a loop.
    const isUntold = name === "stop" && warning?.includes(UNCHECKED) && isFirstCompletion(input.payload);
    if (isUntold && !refusal) return { followup_message: `${warning}\nTell the person this, and do nothing else.` };
    if (name === "stop" || name === "subagentStop") return { followup_message: refusal };
    return TAKE_CONTEXT.includes(name) ? { additional_context: context } : {};
  },
};

function isFirstCompletion({ status, loop_count }: Fields): boolean {
  return status === "completed" && loop_count === 0;
}

function nameOf({ payload, eventName }: HookInput): string {
  const name = camelCase(firstText(payload.hook_event_name, eventName));
  return name === "userPromptSubmit" ? "beforeSubmitPrompt" : name;
}

function lifeEvent(name: string, payload: Fields): HookEvent {
  switch (name) {
    case "sessionStart":
    case "subagentStart":
      return { kind: "start" };
    case "beforeSubmitPrompt":
      return promptEvent(payload.prompt);
    case "stop":
    case "subagentStop":
      return { kind: "stop", interrupted: payload.status === "aborted" || payload.status === "error" };
    case "sessionEnd":
      return { kind: "end" };
    default:
      return { kind: "activity" };
  }
}
