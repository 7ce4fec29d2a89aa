import { nonBlank } from "../schemas/common";
import { returns } from "./method";
import type { Warned } from "./results";

/** Counts of issues. One that is `skipped` was here already, and has not changed. */
export interface Intake extends Warned {
  imported: number;
  updated: number;
  skipped: number;
  total: number;
}

export interface IssueExport {
  dir: string;
  issues: number;
  solutions: number;
  queued: number;
}

export const ISSUE_EXCHANGE_METHODS = {
  "issue.import": returns<Intake>()("anyone", { dir: nonBlank }),
  "issue.export": returns<IssueExport>()("anyone", { dir: nonBlank }),
};
