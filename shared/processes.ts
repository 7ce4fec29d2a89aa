import { readFileSync } from "node:fs";
import { codeOf, ignoring } from "./errors";

/** A pid with its start time, so that a later process with the same pid is not mistaken for it. */
export interface ProcessId {
  pid: number;
  /** Null if the system does not tell. */
  started: string | null;
}

interface ProcessStat {
  isZombie: boolean;
  started: string;
}

/** Starting ps takes milliseconds, and no pid is used again this soon. */
const PS_ANSWER_MS = 500;
const psAnswers = new Map<number, { stat: ProcessStat | undefined; atMs: number }>();

export function identifyProcess(pid: number, platform: NodeJS.Platform = process.platform): ProcessId {
  return { pid, started: readStat(pid, platform)?.started ?? null };
}

export function isAlive({ pid, started }: ProcessId, platform: NodeJS.Platform = process.platform): boolean {
  const stat = readStat(pid, platform);
  if (stat) return !stat.isZombie && (started === null || started === stat.started);
  return exists(pid);
}

export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  ignoring(["ESRCH", "EPERM"], () => process.kill(-leader, signal));
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function readStat(pid: number, platform: NodeJS.Platform): ProcessStat | undefined {
  if (platform === "linux") return readProcFile(pid);
  if (!exists(pid)) return undefined;
  for (const [known, { atMs }] of psAnswers)
    if (known !== process.pid && performance.now() - atMs > PS_ANSWER_MS) psAnswers.delete(known);
  if (!psAnswers.has(pid)) psAnswers.set(pid, { stat: askPs(pid), atMs: performance.now() });
  return psAnswers.get(pid)?.stat;
}

/** macOS has no /proc. A sandbox may forbid ps, and then nothing is known. */
function askPs(pid: number): ProcessStat | undefined {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const options = { env: { LC_ALL: "C", TZ: "UTC0" }, encoding: "utf8" } as const;
  const { stdout } = spawnSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], options);
  const [, state, time] = /^\s*(\S+)\s+(.*\d)/.exec(stdout ?? "") ?? [];
  const startedMs = Date.parse(`${time} UTC`);
  return state && startedMs > 0 ? { isZombie: state.startsWith("Z"), started: String(startedMs / 1000) } : undefined;
}

function readProcFile(pid: number): ProcessStat | undefined {
  const stat = ignoring(["ENOENT", "ESRCH", "EACCES", "EPERM"], () => readFileSync(`/proc/${pid}/stat`, "latin1"));
  // proc(5): the name may hold spaces and brackets; the state and the start time are fields 3 and 22.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && { isZombie: fields[0] === "Z", started: fields[19] ?? "" };
}
