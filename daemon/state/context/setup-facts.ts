// What the ledger says about the setup command, and about a worktree's installed packages.
import type { SetupRun } from "../../../shared/protocol/setup";
import type { Database } from "../../storage/ledger/database";
import type { Fact, LedgerState } from "../../storage/ledger/state";
import { isLeased } from "./lease";
import type { SealedCommand } from "./outbox";

export const SETUP_LEASE = "worktree setup";

export interface SealedSetup extends SealedCommand {
  argv: string[];
  /** The commit whose manifests were sealed, and git's id of each one that differed from it, by its path. */
  commit: string | null;
  uncommitted: Record<string, string>;
  /** The remote-tracking ref whose manifests count too. */
  upstream: string | null;
}

export type StoredSetupRun = SetupRun & {
  startedMs?: number;
  endedMs?: number;
  /** A hook has told the person that it waits or has failed. */
  isTold?: boolean;
};

export interface PackagesSeen {
  /** The folders in which this worktree has had packages, each with the agent that has removed it, if one has. */
  folders: Record<string, string | null>;
}

/** It belongs to the repository. The other two are each worktree's own. */
export const SETUP_SEAL_FACT: Fact<SealedSetup> = "setup/command";
export const SETUP_RUN_FACT: Fact<StoredSetupRun> = "setup/run";
export const PACKAGES_FACT: Fact<PackagesSeen> = "setup/packages";

/** Whether the setup command was at work at this time, in any process. */
export function wasSetupRunning(state: LedgerState, db: Database, atMs: number): boolean {
  const { startedMs, endedMs } = state.get(SETUP_RUN_FACT)?.data ?? {};
  if (startedMs === undefined || atMs < startedMs) return false;
  return endedMs === undefined ? isLeased(db, SETUP_LEASE) : atMs <= endedMs;
}
