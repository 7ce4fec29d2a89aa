import type { Adapter } from "../adapter";
import { answerClaudeEvent, readClaudeEvent } from "./claude-protocol";
import { firstText } from "./payload";
import type { ToolNames } from "./tools";

export const CLAUDE_TOOLS: ToolNames = {
  edit: ["Edit", "Write", "MultiEdit", "NotebookEdit"],
  shell: ["Bash"],
  read: ["Read", "Grep", "Glob"],
};

export const claudeAdapter: Adapter = {
  read(input) {
    const reading = readClaudeEvent(CLAUDE_TOOLS, input, firstText(input.payload.cwd));
    return reading && { ...reading, projectDir: firstText(input.env.CLAUDE_PROJECT_DIR) };
  },
  answer: answerClaudeEvent,
};
