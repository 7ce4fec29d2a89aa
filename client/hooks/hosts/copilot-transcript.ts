// Follows the tasks through the events.jsonl in which Copilot keeps a conversation.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { type Environment, userHome } from "../../../shared/location/home";
import { tryJson } from "../../../shared/loose";
import { unlessUnusable } from "../../unusable";
import { type Fields, fieldsOf, firstText, possiblePath, toTask } from "./payload";

/** A task that began before so much was written counts as ended. */
const TAIL_BYTES = 8 << 20;
const POLL_MS = 20;
const TELLING =
  /"type":"(?:session\.(?:start|resume)|subagent\.|system\.notification|user\.message|tool\.execution_complete)/;

// Copilot's own words close a result, after whatever the command printed.
const STARTED =
  /<command (?:started in background with shellId: ([^\s>]+)|with shellId: (\S+) is still running[^<>]*)>\s*$/;
const OVER = /<(?:shellId: (\S+) completed[^<>]*|command with id: (\S+) stopped)>\s*$/;

export interface Tasks extends Record<"commands" | "subagents" | "ended", string[]> {
  /** What each subagent's parent has called it. */
  names: Map<string, unknown>;
}

/** Copilot writes the file a moment late. With `waitMs`, this waits that long for it to reach the payload's moment. */
export function readTasks(session: string, payload: Fields, env: Environment, waitMs: number): Tasks | undefined {
  const home = env.COPILOT_HOME || join(userHome(env), ".copilot");
  const usual = /^[\w-]{1,100}$/.test(session) ? join(home, "session-state", session, "events.jsonl") : undefined;
  const file = possiblePath(payload.transcriptPath ?? payload.transcript_path) ?? usual;
  for (const deadline = performance.now() + waitMs; ; ) {
    const lines = (file && unlessUnusable(() => readTail(file)))?.split("\n");
    if (!lines?.[0]) return undefined;
    if (!isBehind(lines, payload) || performance.now() >= deadline) return followTasks(lines);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
}

/** Whether the last whole line is from before the event. */
export function isBehind(lines: string[], { timestamp }: Fields): boolean {
  const toMs = (moment: unknown): number => (typeof moment === "string" ? Date.parse(moment) : Number(moment));
  return toMs(fieldsOf(tryJson(lines.at(-2) ?? "")).timestamp) < toMs(timestamp);
}

export function followTasks(lines: string[]): Tasks {
  const [commands, subagents, ended] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const names = new Map<string, unknown>();
  const begin = (running: Set<string>, task: string | undefined): void => {
    if (task && running.add(task)) ended.delete(task);
  };
  const end = (task: string | undefined): void => {
    if (task && (commands.delete(task) || subagents.delete(task))) ended.add(task);
  };
  for (const line of lines.filter((each) => TELLING.test(each))) {
    const { type, agentId, data } = fieldsOf(tryJson(line));
    const { kind, result, toolTelemetry, agentDisplayName } = fieldsOf(data);
    const subagent = toTask(agentId);
    if (type === "session.start" || type === "session.resume") [...commands, ...subagents].forEach(end);
    if (type === "subagent.started" && subagent) names.set(subagent, agentDisplayName);
    // A message to a subagent that is idle sets it to work again.
    if (type === "subagent.started" || type === "user.message") begin(subagents, subagent);
    if (type === "subagent.completed" || type === "subagent.failed") end(subagent);
    if (type === "system.notification") end(readNotifiedTask(fieldsOf(kind)));
    if (type !== "tool.execution_complete") continue;
    const text = firstText(fieldsOf(result).content) ?? "";
    const { agent_id, status } = fieldsOf(fieldsOf(toolTelemetry).properties);
    if (subagent === undefined) begin(commands, readStartedCommand(text));
    end(readCommand(OVER, text));
    if (typeof status === "string" && status !== "running") end(toTask(agent_id));
  }
  return { commands: [...commands], subagents: [...subagents], ended: [...ended], names };
}

/** Returns the command that a tool's result leaves running, if Copilot will report its end. */
export function readStartedCommand(result: string): string | undefined {
  return readCommand(STARTED, result);
}

export function toCommandTask(shellId: string): string {
  return `shell-${shellId.slice(0, 100)}`;
}

function readCommand(words: RegExp, result: string): string | undefined {
  const id = firstText(...(words.exec(result.slice(-1000))?.slice(1) ?? []));
  return id && toCommandTask(id);
}

function readNotifiedTask({ type, shellId, agentId }: Fields): string | undefined {
  if (type === "shell_completed" && typeof shellId === "string") return toCommandTask(shellId);
  return type === "agent_idle" || type === "agent_completed" ? toTask(agentId) : undefined;
}

function readTail(file: string): string {
  const descriptor = openSync(file, "r");
  try {
    const { size } = fstatSync(descriptor);
    const tail = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    return tail.toString("utf8", 0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(descriptor);
  }
}
