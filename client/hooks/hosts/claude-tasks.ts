// What Claude Code says of its commands and subagents that run in the background.
import type { HookEvent, HookEventOf } from "../../../shared/protocol/hooks";
import { type Fields, fieldsOf, firstText, toTask } from "./payload";

/** The tools that start or end a subagent or a task. */
export const CLAUDE_TASK_TOOLS = ["Agent", "TaskStop"];

const MAX_TASKS = 100;
const NOTIFICATION = "<task-notification>";
const COMMAND_TYPES = ["shell", "monitor"];

/** Reads a prompt that is the host's news of its tasks. One with a status has ended; a monitor also sends others. */
export function readNotifications(payload: Fields): HookEvent | undefined {
  const [before, ...notes] = (firstText(payload.prompt) ?? "").split(NOTIFICATION, MAX_TASKS + 1);
  if (before?.trim() !== "" || notes.length === 0) return undefined;
  // What follows the summary is the task's own output.
  const heads = notes.map((note) => note.split("<summary>", 1)[0] ?? "");
  const ended = heads.flatMap((head) => (readTag(head, "status") && readTag(head, "task-id")) || []);
  return { kind: "prompt", text: readTag(notes[0] ?? "", "summary") ?? "", turn: toTask(payload.prompt_id), ended };
}

export function readRunningTasks({ background_tasks }: Fields): Pick<HookEventOf<"stop">, "tasks" | "delegated"> {
  if (!Array.isArray(background_tasks)) return {};
  const running = background_tasks.slice(0, MAX_TASKS).map(fieldsOf);
  const tasks = running.flatMap((task) => toTask(task.id ?? JSON.stringify(task)) ?? []);
  const delegated = running.some(({ type }) => typeof type === "string" && !COMMAND_TYPES.includes(type));
  return { tasks, ...(delegated && { delegated }) };
}

/** Adds what a tool's result says of tasks. A command that runs out of time is sent to the background unasked. */
export function readTaskResult(event: HookEvent, { tool_name, tool_input, tool_response }: Fields): HookEvent {
  if (tool_response === undefined) return event;
  const result = fieldsOf(tool_response);
  if (event.kind === "shell") {
    const task = toTask(tool_name === "Monitor" ? result.taskId : result.backgroundTaskId);
    return task ? { ...event, background: true, task } : event;
  }
  if (tool_name === "TaskStop") {
    const task = toTask(result.task_id ?? fieldsOf(tool_input).task_id);
    return task ? { kind: "tasks", ended: [task] } : event;
  }
  const subagent = tool_name === "Agent" && toTask(result.agentId);
  if (!subagent) return event;
  return result.status === "completed" ? { kind: "tasks", ended: [subagent] } : { kind: "tasks", began: [subagent] };
}

function readTag(text: string, name: string): string | undefined {
  return new RegExp(`<${name}>([^<]{1,200})`).exec(text)?.[1];
}
