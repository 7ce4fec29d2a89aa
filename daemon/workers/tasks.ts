import { compareWithAttested, listProvenFiles } from "../attestation/files";
import { searchFile, searchText } from "../checks/search";
import { matchCommit } from "../gate/match-commit";
import { readTrials } from "../gate/trials";
import { findRecords, packOldRecords, verifyChain } from "../ledger/bulk-reads";
import { describeWorkspace } from "../workspace/describe";
import { countFiles, takeFingerprints } from "../workspace/fingerprint";
import { findTurnChanges } from "../workspace/turn-changes";

/** Everything that may take long, and so stays off the thread that answers requests. */
export const TASKS = {
  takeFingerprints,
  countFiles,
  findTurnChanges,
  describeWorkspace,
  matchCommit,
  listProvenFiles,
  compareWithAttested,
  verifyChain,
  findRecords,
  readTrials,
  packOldRecords,
  searchFile,
  searchText,
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<T extends TaskName> = Parameters<(typeof TASKS)[T]>[0];
export type TaskOutput<T extends TaskName> = ReturnType<(typeof TASKS)[T]>;
