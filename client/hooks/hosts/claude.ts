import type { Adapter } from "../adapter";
import { answerClaudeEvent, readClaudeEvent } from "./claude-protocol";
import { CLAUDE_TASK_TOOLS, readTaskResult } from "./claude-tasks";
import { firstText } from "./payload";
import type { ToolNames } from "./tools";

export const CLAUDE_TOOLS: ToolNames = {
  edit: ["Edit", "Write", "MultiEdit", "NotebookEdit"],
  shell: ["Bash", "Monitor"],
  read: ["Read", "Grep", "Glob"],
  tasks: CLAUDE_TASK_TOOLS,
};

export const claudeAdapter: Adapter = {
  read(input) {
    const reading = readClaudeEvent(CLAUDE_TOOLS, input, firstText(input.payload.cwd));
    if (!reading) return undefined;
    return {
      ...reading,
      event: readTaskResult(reading.event, input.payload),
      projectDir: firstText(input.env.CLAUDE_PROJECT_DIR),
    };
  },
  answer: answerClaudeEvent,
};
