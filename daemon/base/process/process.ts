import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import { signalGroup } from "../../../shared/processes";
import { setDeadline } from "./deadline";
import { openOutputPipe, watchForEnd } from "./output-pipe";

/** Between asking a process group to end and killing it. */
const GRACE_MS = 2000;
/** A process that left the group can hold the pipe open for ever. */
const DRAIN_MS = 500;

export interface GroupTracker {
  /** Variables by which a process can be found before its group has been added. */
  mark: Record<string, string>;
  add(leader: number): void;
  delete(leader: number): void;
}

export interface ProcessRequest {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  user: { uid: number; gid: number } | undefined;
  timeoutMs: number;
  maxOutputBytes: number;
  scratchDir: string;
  groups: GroupTracker;
  signal: AbortSignal;
  /** An open file to read from. The caller closes it. */
  stdin?: number;
  /** Hears stderr, which is then neither part of the output nor counted towards its limit. */
  onStderr?: (chunk: Buffer) => void;
}

/** Death by signal N is the exit code -N. */
export type Ending =
  { kind: "exited"; code: number } | { kind: "timed_out" | "overflowed" } | { kind: "not_started"; error: unknown };

/** Runs a command in a process group of its own. Nothing of that group outlives the call. */
export async function runProcess(request: ProcessRequest): Promise<{ ending: Ending; output: Buffer }> {
  const { argv, cwd, env, user, groups, signal, onStderr } = request;
  signal.throwIfAborted();
  const output = await openOutputPipe(request.scratchDir);
  const { reader, writeEnd } = output;
  const errors = onStderr && (await openOutputPipe(request.scratchDir));
  const readers = errors ? [reader, errors.reader.on("data", onStderr)] : [reader];
  const stopReading = (): void => {
    for (const one of readers) one.destroy();
  };
  let child: ChildProcess;
  try {
    child = spawn(argv[0] ?? "", argv.slice(1), {
      cwd,
      env: { ...env, ...groups.mark },
      ...user,
      detached: true,
      stdio: [request.stdin ?? "ignore", writeEnd, errors?.writeEnd ?? writeEnd],
    });
    if (child.pid === undefined) throw (await once(child, "error"))[0];
  } catch (error) {
    stopReading();
    return { ending: { kind: "not_started", error }, output: Buffer.alloc(0) };
  } finally {
    closeSync(writeEnd);
    if (errors) closeSync(errors.writeEnd);
  }
  const leader = child.pid;
  groups.add(leader);

  let cutShort: Ending | undefined;
  let killTimer: NodeJS.Timeout | undefined;
  const end = (): void => {
    if (killTimer) return;
    signalGroup(leader, "SIGTERM");
    killTimer = setTimeout(() => signalGroup(leader, "SIGKILL"), GRACE_MS);
  };
  const cut = (kind: "timed_out" | "overflowed"): void => {
    cutShort ??= { kind };
    end();
  };
  const chunks: Buffer[] = [];
  let room = request.maxOutputBytes;
  reader.on("data", (chunk: Buffer) => {
    if (room > 0) chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
    if (room < 0) cut("overflowed");
  });
  const drained = Promise.all(readers.map((one) => new Promise((done) => one.on("close", done).on("error", done))));
  const cancelDeadline = setDeadline(() => cut("timed_out"), request.timeoutMs);
  signal.addEventListener("abort", end);
  if (signal.aborted) end();

  const [code, signalName] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  cancelDeadline();
  signal.removeEventListener("abort", end);
  signalGroup(leader, "SIGKILL");
  for (const pipe of errors ? [output, errors] : [output]) watchForEnd(pipe, process.platform);
  // The immediate lets the event loop read what is waiting first, should this process have been held up.
  const drainTimer = setTimeout(() => setImmediate(stopReading), DRAIN_MS);
  await drained;
  clearTimeout(drainTimer);
  clearTimeout(killTimer);
  groups.delete(leader);
  signal.throwIfAborted();
  return {
    ending: cutShort ?? { kind: "exited", code: code ?? -constants.signals[signalName] },
    output: Buffer.concat(chunks),
  };
}
