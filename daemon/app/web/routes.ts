import type { MethodName } from "../../../shared/protocol/methods";

/** A route is a method. Its params are the JSON body, the path's named parts, `query` and `fixed`. */
export interface Route {
  verb: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  method: MethodName;
  /** The params that it takes from the query string, each with the function that converts it. */
  query?: Record<string, (text: string) => unknown>;
  fixed?: object;
  status?: 201;
}

/** docs/reference/web-api.md describes them. */
export const ROUTES: Route[] = [
  { verb: "GET", path: "/api/attention", method: "attention" },
  { verb: "GET", path: "/api/worktrees", method: "worktrees.list" },
  { verb: "GET", path: "/api/plans", method: "plan.list" },
  { verb: "GET", path: "/api/plans/queue", method: "plan.list", fixed: { queue: true } },
  { verb: "GET", path: "/api/tasks/:task/plans", method: "plan.list" },
  { verb: "GET", path: "/api/plans/:plan", method: "plan.show" },
  { verb: "GET", path: "/api/plans/:plan/revisions", method: "plan.revisions" },
  { verb: "GET", path: "/api/plans/:plan/status", method: "plan.status" },
  { verb: "PUT", path: "/api/plans/:plan/responses/:question", method: "plan.respond" },
  { verb: "POST", path: "/api/plans/:plan/comments", method: "plan.comment", status: 201 },
  { verb: "PATCH", path: "/api/plans/:plan/comments/:comment", method: "plan.edit_comment" },
  { verb: "DELETE", path: "/api/plans/:plan/comments/:comment", method: "plan.edit_comment", fixed: { body: null } },
  { verb: "POST", path: "/api/plans/:plan/questions", method: "plan.ask" },
  { verb: "POST", path: "/api/plans/:plan/approve", method: "plan.approve" },
  { verb: "POST", path: "/api/plans/:plan/request-changes", method: "plan.request_changes" },
  { verb: "POST", path: "/api/plans/:plan/reject", method: "plan.reject" },
  { verb: "POST", path: "/api/plans/:plan/reopen", method: "plan.reopen" },
  { verb: "GET", path: "/api/plans/:plan/tree", method: "plan.tree", fixed: { superseded: true } },
  { verb: "GET", path: "/api/decisions/:decision", method: "plan.explain", fixed: { context: true, reasoning: true } },
  { verb: "GET", path: "/api/plans/:plan/diff", method: "plan.diff" },
  { verb: "GET", path: "/api/plans/:plan/corrections/:correction/diff", method: "plan.diff" },
  { verb: "GET", path: "/api/plans/:plan/passes", method: "plan.findings" },
  { verb: "GET", path: "/api/plans/:plan/passes/:review_pass/diff", method: "plan.diff" },
  { verb: "POST", path: "/api/plans/:plan/findings", method: "plan.add_finding", status: 201 },
  { verb: "DELETE", path: "/api/plans/:plan/findings/:finding", method: "plan.remove_finding" },
  { verb: "POST", path: "/api/plans/:plan/request-plan", method: "plan.request_follow_up", status: 201 },
  { verb: "GET", path: "/api/issues", method: "issue.list", fixed: { brief: true } },
  { verb: "GET", path: "/api/issues/:issue", method: "issue.status" },
  { verb: "POST", path: "/api/issues/:issue/bind", method: "issue.bind" },
  { verb: "GET", path: "/api/queue", method: "issue.queue", fixed: { dry_run: true } },
  { verb: "POST", path: "/api/breaches/acknowledge", method: "agents.acknowledge" },
  { verb: "POST", path: "/api/tests/accept", method: "tests.accept" },
  { verb: "POST", path: "/api/tests/reject", method: "tests.reject" },
  { verb: "POST", path: "/api/tests/restore", method: "tests.restore" },
  { verb: "GET", path: "/api/activity", method: "activity", query: { since: String, agent: String } },
  {
    verb: "GET",
    path: "/api/changes/diff",
    method: "changes.diff",
    query: { agent: String, turn: Number, worktree: String },
  },
  { verb: "POST", path: "/api/changes/restore", method: "changes.restore" },
  { verb: "POST", path: "/api/changes/undo", method: "changes.undo" },
];
