import type { HookEvent } from "../../../shared/protocol/hooks";
import type { Adapter, HookInput } from "../adapter";
import { type Fields, fieldsOf, firstText, promptEvent } from "./payload";
import { type Phase, readToolUse, type ToolNames } from "./tools";

export const GEMINI_TOOLS: ToolNames = {
  edit: ["write_file", "replace"],
  shell: ["run_shell_command"],
  read: ["read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content"],
};

const TAKE_CONTEXT = ["SessionStart", "BeforeAgent", "AfterTool"];
const CONTEXT_END = "</hook_context>";

export const geminiAdapter: Adapter = {
  read(input) {
    const { payload, env } = input;
    const name = nameOf(input);
    if (name === "") return undefined;
    const cwd = firstText(payload.cwd);
    const phase = phaseOf(name, payload);
    return {
      ...(phase
        ? readToolUse(GEMINI_TOOLS, { phase, name: payload.tool_name, input: payload.tool_input, cwd })
        : { event: lifeEvent(name, payload), cwd }),
      session: firstText(payload.session_id) ?? "",
      projectDir: firstText(env.GEMINI_PROJECT_DIR, cwd),
      canTell: TAKE_CONTEXT.includes(name),
    };
  },

  // Always an object: when stdout is empty, Gemini takes stderr for the answer.
  answer({ refusal, context, warning }, input) {
    const name = nameOf(input);
    const tells = context && TAKE_CONTEXT.includes(name);
    return {
      ...(refusal && name === "BeforeTool" && { decision: "deny", reason: refusal }),
      ...(refusal && name === "AfterAgent" && { decision: "block", reason: refusal }),
      ...(tells && { hookSpecificOutput: { hookEventName: name, additionalContext: context } }),
      systemMessage: warning,
    };
  },
};

function nameOf({ payload, eventName }: HookInput): string {
  return firstText(payload.hook_event_name, eventName) ?? "";
}

function phaseOf(name: string, payload: Fields): Phase | undefined {
  if (name === "AfterTool") return fieldsOf(payload.tool_response).error ? "failed" : "after";
  return name === "BeforeTool" ? "before" : undefined;
}

function lifeEvent(name: string, payload: Fields): HookEvent {
  switch (name) {
    case "SessionStart":
      return { kind: "start" };
    case "BeforeAgent":
      return promptEvent(withoutHookContext(firstText(payload.prompt) ?? ""));
    case "AfterAgent":
      return { kind: "stop" };
    case "SessionEnd":
      return { kind: "end" };
    default:
      return { kind: "activity" };
  }
}

/** Gemini puts what start hooks said in front of the first prompt. */
function withoutHookContext(prompt: string): string {
  const end = prompt.startsWith("<hook_context>") ? prompt.indexOf(CONTEXT_END) : -1;
  return end < 0 ? prompt : prompt.slice(end + CONTEXT_END.length).trimStart();
}
