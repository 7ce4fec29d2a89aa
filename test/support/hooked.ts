// An agent in Claude Code, played by sending the real hook command the payloads that the host would.
import { quoteCommand } from "../../shared/text";
import { nodeCheck, PLAN, planOf } from "./fixtures";
import { CLI } from "./project.mjs";

export const ANSWER_PLAN = {
  ...planOf(
    nodeCheck(`
      const fs = require("fs");
      fs.appendFileSync("../starts", "started\\n");
      const answer = fs.readFileSync("answer.txt", "utf8").trim();
      if (answer !== "42") { console.error("expected 42, got " + answer); process.exit(1); }`),
  ),
  task: "find the answer",
};
export const UNANSWERED = { [PLAN]: ANSWER_PLAN, "answer.txt": "0" };

/** How a shell line calls the built CLI. */
export const OUR_CLI = quoteCommand([process.execPath, CLI]);

/** What each call resolves to when the hook has no objection and nothing to say. */
export const SILENCE = {};

let lastCall = 0;

export function hookedAgent(project, session: string, { subagent = undefined, env = {}, cwd = project.root } = {}) {
  const send = async (name: string, fields = {}) => {
    const payload = { session_id: session, agent_id: subagent, cwd, hook_event_name: name, ...fields };
    const { stdout } = await project.ok("hook claude", { input: JSON.stringify(payload), env, cwd });
    const { reason, systemMessage, hookSpecificOutput: specific } = JSON.parse(stdout || "{}");
    return {
      refusal: reason ?? specific?.permissionDecisionReason,
      context: specific?.additionalContext,
      warning: systemMessage,
    };
  };
  /** Announces a tool, runs `action` unless that is denied, and reports its end. */
  const use = async (tool_name: string, tool_input: object, action: () => unknown = () => {}) => {
    const fields = { tool_name, tool_input, tool_use_id: `call-${++lastCall}` };
    const before = await send("PreToolUse", fields);
    if (before.refusal) return before;
    await action();
    const after = await send("PostToolUse", fields);
    return { ...before, context: [before.context, after.context].filter(Boolean).join("\n") || undefined };
  };
  return {
    id: `claude-${session}${subagent ? `.${subagent}` : ""}`,
    send,
    use,
    start: () => send(subagent ? "SubagentStart" : "SessionStart"),
    prompt: (prompt: string) => send("UserPromptSubmit", { prompt }),
    stop: (fields = {}) => send(subagent ? "SubagentStop" : "Stop", fields),
    end: () => send("SessionEnd"),
    look: () => send("PreToolUse", { tool_name: "WebSearch", tool_input: {} }),
    write: (file: string, content: unknown = "text") =>
      use("Write", { file_path: project.path(file), content }, () => project.write({ [file]: content })),
    shell: (command: string) =>
      use("Bash", { command }, () => project.cli([command], { program: ["sh", "-c"], env, cwd })),
    /** Only asks whether the command may run. */
    ask: (command: string) => send("PreToolUse", { tool_name: "Bash", tool_input: { command } }),
  };
}
