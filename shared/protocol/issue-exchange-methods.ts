import * as z from "zod";
import { nonBlank } from "../schemas/common";
import { path, returns } from "./method";
import type { Warned } from "./results";

export const GITHUB_STATES = ["open", "closed", "all"] as const;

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
  "issue.import": returns<Intake>()("anyone", { dir: path }),
  "issue.pull": returns<Intake>()("anyone", {
    repo: nonBlank.optional(),
    state: z.enum(GITHUB_STATES).default("open"),
    /** An issue must have all of them. */
    labels: z.array(nonBlank.max(200)).max(100).default([]),
    limit: z.int().min(1).optional(),
  }),
  "issue.export": returns<IssueExport>()("anyone", { dir: path }),
};
