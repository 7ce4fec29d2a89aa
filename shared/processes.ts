import { readFileSync } from "node:fs";
import { codeOf, ignoring } from "./errors";

/** A pid with its start time, so that a later process with the same pid is not mistaken for it. */
export interface ProcessId {
  pid: number;
  /** Null where there is no /proc. */
  started: string | null;
}

export function identifyProcess(pid: number): ProcessId {
  return { pid, started: readStat(pid)?.started ?? null };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  const stat = readStat(pid);
  if (stat) return !stat.isZombie && (started === null || started === stat.started);
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  ignoring(["ESRCH", "EPERM"], () => process.kill(-leader, signal));
}

function readStat(pid: number): { isZombie: boolean; started: string } | undefined {
  const stat = ignoring(["ENOENT", "ESRCH", "EACCES", "EPERM"], () => readFileSync(`/proc/${pid}/stat`, "latin1"));
  // proc(5): the name may hold spaces and brackets; the state and the start time are fields 3 and 22.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && { isZombie: fields[0] === "Z", started: fields[19] ?? "" };
}
