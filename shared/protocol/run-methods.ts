import * as z from "zod";
import { AUTOMATION_PROFILES } from "../choices";
import { LIMITS } from "../limits";
import { actorNameSchema } from "../schemas/common";
import { flag, id, path, reason, remark, returns } from "./method";
import type { Warned } from "./results";
import type * as U from "./runs";

const line = z.int().min(1).optional();
/** A plan's id, or as much of its start or end as is unique. */
const plan = id;

export const RUN_METHODS = {
  "plan.use": returns<U.RunOutcome>()("anyone", {
    action: id,
    projects: z.array(id).max(LIMITS.runProjects).default([]),
    /** Each is name=value. */
    args: z.array(z.string().max(LIMITS.remarkCharacters)).max(LIMITS.actionArguments).default([]),
    automation_profile: z.enum(AUTOMATION_PROFILES).optional(),
    invariants: z.array(remark).max(LIMITS.invariants).default([]),
    strategy_actor: actorNameSchema.optional(),
    execution_actor: actorNameSchema.optional(),
    estimation_actor: actorNameSchema.optional(),
    invariant_actor: actorNameSchema.optional(),
  }),
  /** With no plan, the only one that can go on. */
  "plan.execute": returns<U.RunOutcome>()("anyone", { plan: plan.optional() }),
  "plan.apply": returns<U.RunOutcome>()("anyone", {
    plan: plan.optional(),
    /** Only refuses what would be refused at once, and says what would be applied. */
    dry_run: flag,
    /** Refuses if the changes are no longer those that the person was shown. */
    changeset: id.optional(),
  }),
  "plan.cancel": returns<U.RunOutcome>()("anyone", { plan, reason: reason.optional() }),
  /** `review_pass`: what the follow-up plan that opened this pass changed. */
  "plan.diff": returns<U.RunDiff>()("anyone", { plan, correction: id.optional(), review_pass: id.optional() }),
  "plan.artifacts": returns<U.RunArtifacts>()("anyone", { plan }),
  "plan.tree": returns<U.DecisionTree>()("anyone", { plan, superseded: flag, depth: z.int().min(0).default(0) }),
  "plan.explain": returns<U.ExplainedDecision>()("anyone", { decision: id, context: flag, reasoning: flag }),
  "plan.correct": returns<U.Correction>()("anyone", {
    decision: id,
    mode: z.enum(["revert", "append"]),
    guidance: remark.optional(),
    dry_run: flag,
  }),

  /** Oldest first. */
  "plan.findings": returns<U.ReviewPass[]>()("anyone", { plan }),
  "plan.add_finding": returns<U.DiffFinding>()("operator", {
    plan,
    body: remark,
    project: id.optional(),
    file_path: path.optional(),
    line_start: line,
    line_end: line,
  }),
  "plan.remove_finding": returns<U.DiffFinding>()("operator", { plan, finding: id }),
  "plan.request_follow_up": returns<U.ReviewPass["requests"][number] & Warned>()("operator", {
    plan,
    finding_ids: z.array(id).min(1).max(LIMITS.findings),
  }),
};
