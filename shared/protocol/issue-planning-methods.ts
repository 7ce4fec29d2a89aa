import * as z from "zod";
import { LIMITS } from "../limits";
import { actorNameSchema, nonBlank } from "../schemas/common";
import type { Queue } from "./issues";
import { flag, returns } from "./method";
import type { Warned } from "./results";

export interface BoundSolution {
  issue_id: string;
  solution_id: string;
  plan_id: string;
  task_count: number;
}

export interface PendingSelection {
  issue_id: string;
  solutions: { id: string; description: string; task_count: number }[];
}

export interface PlanningFailure {
  issue_id: string;
  cause: "agent_timeout" | "agent_failure" | "no_solutions" | "bind_failure";
  message: string;
  problems: string[];
  resolution: string;
}

export interface Planning extends Warned {
  bound: BoundSolution[];
  pending_selection: PendingSelection[];
  failed: PlanningFailure[];
  /** Those that the solutions in `bound` are part of. */
  conflicts: Queue["conflicts"];
  /** Issues whose run has failed, and that were not named. */
  failed_earlier: string[];
}

export const ISSUE_PLANNING_METHODS = {
  "issue.plan": returns<Planning>()("anyone", {
    /** By default every pending issue. */
    issues: z.array(nonBlank.max(200)).default([]),
    /** The pending issues as well as those named. */
    all_pending: flag,
    batch_size: z.int().min(1).max(LIMITS.batchIssues).default(3),
    /** Of several solutions, binds the first. */
    yes: flag,
    actor: actorNameSchema.optional(),
    jobs: z.int().min(1).max(LIMITS.planningJobs).default(LIMITS.planningJobs),
  }),
};
