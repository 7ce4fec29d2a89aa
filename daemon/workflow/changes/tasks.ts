import { buildPatches, countChangedLines } from "./describe";
import { findLeftCommits, findLeftFiles } from "./left-files";
import { planWrites } from "./plan-writes";
import { writeReversal } from "./write-files";

export const JOURNAL_TASKS = {
  countChangedLines,
  buildPatches,
  planWrites,
  writeReversal,
  findLeftFiles,
  findLeftCommits,
};

type JournalTasks = typeof JOURNAL_TASKS;

declare module "../../base/workers/workers" {
  interface Tasks extends JournalTasks {}
}
