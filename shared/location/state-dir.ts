import { chmodSync, mkdirSync, statSync } from "node:fs";
import { messageOf, UserError } from "../errors";
import type { Workspace } from "./workspace";

export function ensureStateDir({ stateDir }: Workspace): void {
  try {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    if (statSync(stateDir).mode & 0o077) chmodSync(stateDir, 0o700);
  } catch (error) {
    throw stateUnavailable(stateDir, error);
  }
}

export function stateUnavailable(stateDir: string, cause: unknown): UserError {
  return new UserError(
    "state_unavailable",
    `cannot use the state folder ${stateDir}: ${messageOf(cause)}`,
    "Check its permissions and free space, or set PLAN_AUDITOR_HOME to a writable folder outside the workspace.",
  );
}
