import type { HookEvent } from "../../../shared/protocol/hooks";
import type { Adapter } from "../adapter";
import { answerClaudeEvent, readClaudeEvent } from "./claude-protocol";
import { CODEX_TASK_TOOLS, readTaskNews } from "./codex-tasks";
import { firstText } from "./payload";
import type { ToolNames } from "./tools";

export const CODEX_TOOLS: ToolNames = {
  edit: ["apply_patch"],
  shell: ["Bash"],
  read: ["view_image"],
  tasks: CODEX_TASK_TOOLS,
};

/** A tool that works on another machine touches nothing here. It only shows the agent alive. */
const REMOTE_TOOLS: ToolNames = { edit: [], shell: [], read: [] };

export const codexAdapter: Adapter = {
  read(input) {
    const { cwd, workspace_cwd, tool_target_is_remote, review_only } = input.payload;
    const isRemote = tool_target_is_remote === true;
    const folder = firstText(!isRemote && workspace_cwd, cwd);
    const reading = readClaudeEvent(isRemote ? REMOTE_TOOLS : CODEX_TOOLS, input, folder);
    if (!reading) return undefined;
    const event = review_only === true ? rehearsed(reading.event) : readTaskNews(reading, input.payload);
    return { ...reading, event, projectDir: firstText(cwd) };
  },
  answer: answerClaudeEvent,
};

function rehearsed(event: HookEvent): HookEvent {
  if (event.kind === "edit") return { ...event, rehearsal: true };
  return event.kind === "mcp" ? { kind: "activity" } : event;
}
