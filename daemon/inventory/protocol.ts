// What the probes and their reader agree on. The Python and shell probes spell the same names.
import type { Runner, TestResult } from "./report";

/** Set by a runner for all that it starts, so that a runner which a test starts is not recorded. */
export const IN_RUNNER = "PLAN_AUDITOR_IN_RUNNER";
/** The folder that the `node` shim took off PATH. */
export const SHIMS_REMOVED = "PLAN_AUDITOR_SHIMS_REMOVED";

// Inside a run's private folder.
export const NODE_PROBE = "plan-auditor-probe.cjs";
export const PYTHON_FOLDER = "plan-auditor-python";
export const SHIM_FOLDER = "plan-auditor-bin";
export const LOG_FOLDER = "logs";
export const KEEP_GOING_FLAG = "keep-going";

/** One line of a `.jsonl` log. Paths are absolute. A log with no `end` was cut short. */
export interface LogRecord {
  /** In the first line, with `file` when the log is that of one test file. */
  runner?: Runner;
  file?: string;
  test?: TestResult;
  /** A later record with the same id replaces this one. */
  id?: string;
  broken?: string;
  /** The cause; `file` tells where. */
  cutShort?: string;
  end?: true;
}
