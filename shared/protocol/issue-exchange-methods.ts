import * as z from "zod";
import { nonBlank } from "../schemas/common";
import { GITHUB_STATES, type Intake, type IssueExport } from "./issue-exchange";
import { id, path, returns } from "./method";

export const ISSUE_EXCHANGE_METHODS = {
  "issue.import": returns<Intake>()("anyone", { dir: path }),
  "issue.pull": returns<Intake>()("anyone", {
    repo: nonBlank.optional(),
    state: z.enum(GITHUB_STATES).default("open"),
    /** An issue must have all of them. */
    labels: z.array(id).max(100).default([]),
    limit: z.int().min(1).optional(),
  }),
  "issue.export": returns<IssueExport>()("anyone", { dir: path }),
};
