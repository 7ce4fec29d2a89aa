import { accessSync, chmodSync, constants, mkdirSync, statfsSync, statSync } from "node:fs";
import { codeOf, hasCode, messageOf, UserError } from "../errors";
import { assertOneMachine } from "./network-volume";
import type { Workspace } from "./workspace";

/** With less than this, the database cannot even be opened. */
const MIN_FREE_BYTES = 65_536;
const ELSEWHERE = "or set PLAN_AUDITOR_HOME to a writable folder outside the workspace";

type Obstacle = [problem: string, hint: string];

const FULL: Obstacle = ["its disk is full", "Free some space, then try again. Nothing that was recorded is lost."];
const READ_ONLY: Obstacle = ["it is read-only", `Make it writable, ${ELSEWHERE}.`];
const LOCKED: Obstacle = [
  "another process keeps it locked",
  "A suspended plan-auditor command can do that. Resume or end it, then try again.",
];

export function ensureStateDir({ stateDir }: Workspace): void {
  try {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    if (statSync(stateDir).mode & 0o077) chmodSync(stateDir, 0o700);
    assertOneMachine(stateDir);
  } catch (error) {
    throw error instanceof UserError ? error : stateUnavailable(stateDir, error);
  }
}

export function stateUnavailable(stateDir: string, cause: unknown): UserError {
  // SQLite says "disk I/O error" of a full disk, and "unable to open database file" of a read-only one.
  const obstacle = obstacleBehind(cause) ?? obstacleIn(stateDir);
  return toError(stateDir, obstacle ?? [messageOf(cause), `Check its permissions and free space, ${ELSEWHERE}.`]);
}

/** Why nothing can be written to the state folder just now, if that is so. */
export function stateProblem(stateDir: string): UserError | undefined {
  const obstacle = obstacleIn(stateDir);
  return obstacle && toError(stateDir, obstacle);
}

function obstacleBehind(cause: unknown): Obstacle | undefined {
  if (hasCode(cause, "ENOSPC", "EDQUOT", "SQLITE_FULL")) return FULL;
  return /^(SQLITE_BUSY|ELOCKED)/.test(codeOf(cause)) ? LOCKED : undefined;
}

function obstacleIn(stateDir: string): Obstacle | undefined {
  try {
    accessSync(stateDir, constants.W_OK);
    const { blocks, bavail, bfree, bsize } = statfsSync(stateDir);
    // Root may use the reserve, and some volumes give no size at all.
    const free = process.getuid?.() === 0 ? bfree : bavail;
    return blocks > 0 && free * bsize < MIN_FREE_BYTES ? FULL : undefined;
  } catch (error) {
    return hasCode(error, "EROFS", "EACCES", "EPERM") ? READ_ONLY : undefined;
  }
}

function toError(stateDir: string, [problem, hint]: Obstacle): UserError {
  return new UserError("state_unavailable", `cannot use the state folder ${stateDir}: ${problem}`, hint);
}
