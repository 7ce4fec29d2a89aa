import type { ISSUE_METHODS } from "../../shared/protocol/issue-methods";
import { atDesk, inOneCommit } from "../desk/desk";
import type { Handlers } from "../handlers";
import { recoverRuns } from "../runs/ending";
import { thenComment } from "./exchange/closing-comments";
import { bindSolution, createIssue, describeIssue, listIssues, listSolutions, pauseIssue } from "./manage";
import { queueIssues } from "./queue";
import { proposeIssues, runQueue } from "./run-queue";

export const ISSUE_HANDLERS: Pick<Handlers, keyof typeof ISSUE_METHODS> = {
  "issue.create": inOneCommit(createIssue),
  "issue.list": inOneCommit(listIssues),
  "issue.status": inOneCommit(describeIssue),
  "issue.solutions": inOneCommit(listSolutions),
  "issue.bind": async (call, params) => {
    const binding = await atDesk(call, (desk) => bindSolution(desk, params));
    await recoverRuns(call);
    return binding;
  },
  "issue.pause": inOneCommit(pauseIssue),
  "issue.queue": inOneCommit(queueIssues),
  "issue.propose": proposeIssues,
  "issue.run": thenComment(runQueue),
};
