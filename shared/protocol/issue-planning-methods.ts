import * as z from "zod";
import { LIMITS } from "../limits";
import { actorNameSchema } from "../schemas/common";
import type { Planning } from "./issue-planning";
import { flag, id, returns } from "./method";

export const ISSUE_PLANNING_METHODS = {
  "issue.plan": returns<Planning>()("anyone", {
    /** By default every pending issue. */
    issues: z.array(id).default([]),
    /** The pending issues as well as those named. */
    all_pending: flag,
    batch_size: z.int().min(1).max(LIMITS.batchIssues).default(3),
    /** Of several solutions, binds the first. */
    yes: flag,
    actor: actorNameSchema.optional(),
    jobs: z.int().min(1).max(LIMITS.planningJobs).default(LIMITS.planningJobs),
  }),
};
