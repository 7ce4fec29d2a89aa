import * as z from "zod";
import { AUTOMATION_PROFILES, MODES, PROFILES, WAIVABLE_RULES } from "../choices";
import { LIMITS } from "../limits";
import { actorSchema } from "./actor";
import { actorNameSchema, anyCase, hasNoNul, nonBlank, relativePath, word } from "./common";

const commandLine = nonBlank.max(LIMITS.notifyCommandCharacters).check(hasNoNul);
const commandWords = z
  .array(word.max(LIMITS.notifyCommandCharacters))
  .min(1)
  .max(100)
  .refine(([program]) => program !== "", "must start with a program");

export const settingsSchema = z
  .looseObject({
    $schema: z.string().optional(),
    profile: anyCase(PROFILES).default("standard"),
    mode: anyCase(MODES).default("serial").describe("parallel-warn grants a conflicting claim; the others refuse it."),
    max_attempts: z.int().min(1).max(100).default(3).describe("Failed runs in a row that a step is allowed."),
    isolation: anyCase(["off", "required"])
      .default("off")
      .describe("Whether checks run under bubblewrap, with the state folder and the socket hidden."),
    trusted_branch: nonBlank
      .optional()
      .describe("The remote-tracking ref, such as origin/main, whose test changes need no acceptance."),
    owner_timeout_sec: z
      .int()
      .min(1)
      .max(86_400)
      .default(300)
      .describe("Silence after which an agent loses its claims."),
    heartbeat_sec: z.int().min(1).max(3600).default(30).describe("How often agents are asked to send a heartbeat."),
    stop: anyCase(["wait", "background"])
      .default("wait")
      .describe("Whether an agent that wants to stop waits for its audit."),
    stop_wait_sec: z
      .int()
      .min(0)
      .max(540)
      .default(540)
      .describe("How long one stop hook waits for an audit, before it says that the audit is still running."),
    on_conflict: anyCase(["deny", "ask"])
      .default("deny")
      .describe("Whether a tool that would overwrite another agent's work is denied, or put to the person."),
    review_plan_mode: z
      .boolean()
      .default(false)
      .describe("Whether an agent that leaves its host's plan mode submits its plan for review here."),
    notify: z
      .union([commandLine, commandWords], {
        error: "must be a line for the shell, or a list of a program and its arguments",
      })
      .optional()
      .describe("A command that gets each notification as JSON on stdin. It runs only as the operator sealed it."),
    setup: z
      .union([commandLine, commandWords], { error: "must be a command, or a list of a program and its arguments" })
      .optional()
      .describe(
        "Prepares each new git worktree, as npm ci does. No shell runs it, and it runs only as the operator sealed it.",
      ),
    setup_timeout_sec: z
      .int()
      .min(1)
      .max(LIMITS.checkSeconds)
      .default(1800)
      .describe("Seconds before the setup command is ended."),
    desktop_notifications: z.boolean().default(true).describe("Whether notifications are shown on the desktop."),
    actors: z.record(actorNameSchema, actorSchema).default({}).describe("Commands and endpoints, by namespace/name."),
    planner: actorNameSchema.optional().describe("The actor that drafts plans for the plan tool and plan draft."),
    executor: actorNameSchema.optional().describe("The actor that does the work of an action that names none."),
    automation_profile: z.enum(AUTOMATION_PROFILES).default("supervised").describe("For a run that is given none."),
    invariants: z.array(nonBlank).default([]).describe("Rules in prose that every run's actors are given."),
    github_comments: z
      .boolean()
      .default(false)
      .describe("Whether a pulled GitHub issue gets the proof report as a comment once its plan is applied."),
    rotate_bytes: z
      .int()
      .min(1024)
      .max(1_000_000_000)
      .default(2_000_000)
      .describe("Size at which records are archived."),
    tier: z.int().min(1).max(4).default(1),
    policies_dir: relativePath.default("policies").describe("A folder of policies, beside .plan-auditor/policies."),
    waived_rules: z.array(z.enum(WAIVABLE_RULES)).default([]).describe("Built-in heuristics that do not apply."),
    pg_dir: z.literal(".plan-auditor").optional(),
    extra: z.looseObject({}).optional(),
  })
  .meta({ title: "plan-auditor settings" });
export type Settings = z.output<typeof settingsSchema>;
