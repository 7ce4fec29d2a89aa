// Copilot's commands and subagents that run in the background. No payload lists them, and a subagent that fails sends no
// event, so its transcript is asked.
import type { HookEvent } from "../../../shared/protocol/hooks";
import type { HookInput, Reading } from "../adapter";
import { readStartedCommand, readTasks, type Tasks, toCommandTask } from "./copilot-transcript";
import { type Fields, fieldsOf, firstText } from "./payload";

/** The tools after which a subagent may have begun or ended. */
export const COPILOT_TASK_TOOLS = ["task", "read_agent"];

const NOTIFICATION = /^<system_notification>\s*([^\n]{0,1000})/;
const ENDED_COMMAND = /\(shellId: ([^\s)]{1,100})\) has (?:completed|exited)/g;
const SENT_AWAY = /^Agent started in background with agent_id: ([\w-]{1,100})/;
const FAILED_SUBAGENT = /^(?:<system_notification>\s*)?Agent "(.+)" \(\S+\) has failed/;
const MAX_TASKS = 100;
const CATCH_UP_MS = { stop: 5000, end: 1000 };

/** Reads a prompt that is Copilot's own news of its tasks. */
export function readNotification({ prompt }: Fields): HookEvent | undefined {
  const text = firstText(prompt)?.slice(0, 100_000) ?? "";
  const news = NOTIFICATION.exec(text)?.[1];
  if (news === undefined) return undefined;
  const ended = Array.from(text.matchAll(ENDED_COMMAND), ([, id = ""]) => toCommandTask(id));
  return { kind: "prompt", text: news, ended: ended.slice(0, MAX_TASKS) };
}

/** Adds what an ended tool says of tasks. A command that outlasts its `initial_wait` goes to the background unasked. */
export function readTaskResult(event: HookEvent, payload: Fields, isSubagent: boolean): HookEvent {
  const result = fieldsOf(payload.toolResult ?? payload.tool_result);
  const text = firstText(result.textResultForLlm, result.text_result_for_llm) ?? "";
  if (event.kind === "shell") {
    const task = readStartedCommand(text);
    // The end of a subagent's command wakes nobody.
    return task ? { ...event, background: true, task: isSubagent ? undefined : task } : event;
  }
  const tool = firstText(payload.toolName, payload.tool_name) ?? "";
  if (tool !== "Agent" && !COPILOT_TASK_TOOLS.includes(tool)) return event;
  return { kind: "tasks", began: SENT_AWAY.exec(text)?.slice(1) };
}

/** Adds what the transcript says. If it cannot be read, nothing counts as running, so no stop is excused. */
export function recallTasks(reading: Reading, { payload, env }: HookInput): Reading {
  const { event, subagent, session } = reading;
  const isMain = subagent === undefined;
  const isNews = event.kind === "tasks" || (event.kind === "prompt" && event.ended !== undefined);
  // `copilot -p` reports an end after each turn, and then waits for its tasks.
  const mayGoOn = isMain && (event.kind === "stop" || (event.kind === "end" && payload.reason === "complete"));
  // A task that is missing from the list would count as ended, and nobody would answer for its work.
  const waitMs = mayGoOn ? CATCH_UP_MS[event.kind === "stop" ? "stop" : "end"] : 0;
  const tasks = isNews || mayGoOn ? readTasks(session, payload, env, waitMs) : undefined;
  if (!tasks) return reading;
  const running = [...tasks.commands, ...tasks.subagents].slice(-MAX_TASKS);
  switch (event.kind) {
    case "stop":
      return { ...reading, event: { ...event, tasks: running, delegated: tasks.subagents.length > 0 } };
    case "prompt":
    case "tasks": {
      const ended = [...tasks.ended, ...(event.ended ?? []), ...findFailedSubagent(tasks, payload)];
      return { ...reading, event: { ...event, ended: ended.slice(-MAX_TASKS) } };
    }
    default:
      return running.length > 0 ? { ...reading, event: { kind: "activity" } } : reading;
  }
}

/** The transcript has a failure only after the hook that reports it, which gives just the subagent's name. */
function findFailedSubagent({ subagents, names }: Tasks, payload: Fields): string[] {
  const told = FAILED_SUBAGENT.exec(firstText(payload.message, payload.prompt)?.slice(0, 1000) ?? "")?.[1];
  const name = "error" in payload ? firstText(fieldsOf(payload.toolArgs ?? payload.tool_input).name) : told;
  const called = subagents.filter((id) => name !== undefined && names.get(id) === name);
  return called.length === 1 ? called : [];
}
