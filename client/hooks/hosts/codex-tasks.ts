// Codex's subagents all run in the background. A parent names one by its id, or by a path such as /root/helper.
import { closeSync, constants, openSync, readSync } from "node:fs";
import { posix } from "node:path";
import { isSystemError } from "../../../shared/errors";
import type { HookEvent } from "../../../shared/protocol/hooks";
import type { Reading } from "../adapter";
import { type Fields, fieldsOf, toTask, transcriptOf } from "./payload";

/** The tools that end a subagent, which then reports no stop. Hooks see each with its namespace in front. */
export const CODEX_TASK_TOOLS = [
  "interrupt_agent",
  "close_agent",
  "collaborationinterrupt_agent",
  "multi_agent_v1close_agent",
];

const ROOT = "/root";
const HEAD_BYTES = 65_536;

export function readTaskNews({ event, subagent }: Reading, payload: Fields): HookEvent {
  if (event.kind === "start" && subagent) return { ...event, task: toTask(readAgentPath(payload) ?? subagent) };
  // It hands control back while a slow command runs, and reports nothing of that.
  if (event.kind === "stop") return { ...event, leavesCommands: true };
  const hasEnded = CODEX_TASK_TOOLS.includes(String(payload.tool_name)) && payload.tool_response !== undefined;
  const target = hasEnded && toTask(fieldsOf(payload.tool_input).target);
  if (!target) return event;
  const path = posix.resolve((subagent && readAgentPath(payload)) || ROOT, target);
  return { kind: "tasks", ended: [target, toTask(path) ?? target] };
}

/** No event has a subagent's path. The first record of its transcript does. */
function readAgentPath(payload: Fields): string | undefined {
  const transcript = transcriptOf(payload);
  const [first = ""] = transcript ? readHead(transcript).split("\n", 1) : [];
  return /"agent_path":"(\/[^"]+)"/.exec(first)?.[1];
}

function readHead(path: string): string {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const buffer = Buffer.alloc(HEAD_BYTES);
    return buffer.toString("utf8", 0, readSync(file, buffer));
  } catch (error) {
    if (isSystemError(error)) return "";
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
