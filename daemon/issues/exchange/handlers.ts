import type { ISSUE_EXCHANGE_METHODS } from "../../../shared/protocol/issue-exchange-methods";
import type { Handlers } from "../../handlers";
import { thenComment } from "./closing-comments";
import { exportIssues } from "./export";
import { importIssues } from "./import";
import { pullIssues } from "./pull";

export const ISSUE_EXCHANGE_HANDLERS: Pick<Handlers, keyof typeof ISSUE_EXCHANGE_METHODS> = {
  "issue.import": importIssues,
  "issue.pull": thenComment(pullIssues),
  "issue.export": exportIssues,
};
