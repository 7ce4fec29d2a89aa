import fs from "node:fs";
import { dirname, join } from "node:path";
import { IN_RUNNER, KEEP_GOING_FLAG, LOG_FOLDER, type LogRecord } from "../../protocol";
import type { Runner } from "../../report";

// Taken before any test can mock them.
const { existsSync, openSync, readFileSync, writeSync } = fs;

const RUN_FOLDER = dirname(__dirname);

export type Log = (records: LogRecord[]) => void;

/** Starts the log of a run. It never throws: a run that cannot be recorded must still go on. */
export function openLog(runner: Runner, file?: string): Log {
  const name = `${Date.now()}-${process.pid}-${process.hrtime.bigint()}.jsonl`;
  const descriptor = attempt(() => openSync(join(RUN_FOLDER, LOG_FOLDER, name), "a"));
  const log: Log = (records) => {
    if (descriptor === undefined) return;
    attempt(() => writeSync(descriptor, records.map((record) => `${JSON.stringify(record)}\n`).join("")));
  };
  log([{ runner, file }]);
  return log;
}

export function enterRunner(mark: string): void {
  process.env[IN_RUNNER] = mark;
}

export function shouldKeepGoing(): boolean {
  return existsSync(join(RUN_FOLDER, KEEP_GOING_FLAG));
}

export function sourceOf(file: string): string {
  return attempt(() => readFileSync(file, "utf8")) ?? "";
}

/** The probe runs inside somebody else's program, where no failure of ours may surface. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
