import { toErrorData } from "./errors";
import type { PlanningFailure } from "./protocol/issue-planning";
import type { BoundSolution, Queue } from "./protocol/issues";
import { plural } from "./text";

export function describeBound({ issue_id, solution_id, task_count }: BoundSolution): string {
  return `${issue_id}: ${solution_id} (${plural(task_count, "task")})`;
}

/** The queue's conflicts that any of these solutions is part of. */
export function conflictsOf(bound: BoundSolution[], { conflicts }: Queue): Queue["conflicts"] {
  const ids = new Set(bound.map(({ issue_id }) => issue_id));
  return conflicts.filter(({ issues }) => issues.some((id) => ids.has(id)));
}

export function bindFailure(issue_id: string, error: unknown): PlanningFailure {
  const { code, message, problems = [], hint } = toErrorData(error);
  const retry = `Check the permissions of the state folder (plan-auditor doctor), and retry: plan-auditor issue plan ${issue_id}`;
  const resolution = (code === "wrong_status" && hint) || retry;
  return { issue_id, cause: "bind_failure", message: `Bind failure: ${message}`, problems, resolution };
}
