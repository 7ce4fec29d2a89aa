import * as z from "zod";
import { AUTOMATION_PROFILES } from "../choices";
import { LIMITS } from "../limits";
import { actorNameSchema, nameSchema, nonBlank } from "../schemas/common";
import type * as I from "./issues";
import { ISSUE_STATUSES } from "./issues";
import { flag, id, returns } from "./method";

const status = z.array(z.enum([...ISSUE_STATUSES, "pending", "planning"])).optional();
const running = {
  /** By default every issue in the queue. */
  issues: z.array(id).optional(),
  /** Giving one is for the operator. */
  automation_profile: z.enum(AUTOMATION_PROFILES).optional(),
};

export const ISSUE_METHODS = {
  "issue.create": returns<I.Issue>()("anyone", {
    title: nonBlank.max(LIMITS.titleCharacters),
    id: nameSchema.optional(),
    context: z.string().max(LIMITS.answerCharacters).default(""),
    priority: z.int().min(1).max(5).default(3),
    tags: z.array(id).max(100).default([]),
  }),
  "issue.list": returns<I.Issue[] | I.BriefIssue[]>()("anyone", { status, brief: flag }),
  "issue.status": returns<I.IssueDetail>()("anyone", { issue: id }),
  /** With no issue, the bound solutions of all. */
  "issue.solutions": returns<I.SolutionSummary[]>()("anyone", { issue: id.optional(), status }),
  "issue.bind": returns<I.Binding>()("anyone", { issue: id, solution: id }),
  /** A paused issue is not run, and is planned only if it is named. */
  "issue.pause": returns<I.Issue>()("anyone", { issue: id, undo: flag }),
  /** Marks the planned issues as queued, unless `dry_run`. */
  "issue.queue": returns<I.Queue>()("anyone", { dry_run: flag }),
  /** Seals the next plans of the queue, and returns those that wait for approval. It runs no command. */
  "issue.propose": returns<I.Proposal[]>()("anyone", running),
  "issue.run": returns<I.QueueRun>()("anyone", {
    ...running,
    jobs: z.int().min(1).max(LIMITS.jobs).default(1),
    execution_actor: actorNameSchema.optional(),
  }),
};
