import type { ISSUE_PLANNING_METHODS } from "../../../shared/protocol/issue-planning-methods";
import type { Handlers } from "../../handlers";
import { planIssues } from "./plan-issues";

export const ISSUE_PLANNING_HANDLERS: Pick<Handlers, keyof typeof ISSUE_PLANNING_METHODS> = {
  "issue.plan": planIssues,
};
