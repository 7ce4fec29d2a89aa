import * as z from "zod";
import { LIMITS } from "../limits";
import { actorNameSchema, nameSchema, nonBlank } from "../schemas/common";
import { oneLine } from "../text";
import { returns } from "./method";
import type * as P from "./planner";
import { SCRATCHPAD_ACTIONS, TODO_ACTIONS, TODO_STATUSES } from "./planner";

/** A model often fills an argument that it has no use for with an empty text. */
const remark = z
  .string()
  .max(LIMITS.remarkCharacters)
  .transform((text) => text.trim() || undefined)
  .optional();
const context = z.string().max(LIMITS.answerCharacters).optional();
const position = z.int().min(1).optional();
/** Another agent, whose notes may be read and not changed. */
const of = nameSchema.optional();

export const PLANNER_METHODS = {
  "plan.draft": returns<P.DraftResult>()("anyone", {
    goal: remark,
    context,
    reason: remark,
    updated_goal: remark,
    actor: actorNameSchema.optional(),
    task: nonBlank.refine((id) => id === oneLine(id, 200), "must be one line of at most 200 characters").optional(),
    name: nameSchema.optional(),
  }),
  "plan.reflect": returns<P.Reflection>()("anyone", { question: remark, context, actor: actorNameSchema.optional() }),
  todo: returns<P.TodoResult>()("anyone", {
    action: z.enum(TODO_ACTIONS).default("list"),
    index: position,
    title: nonBlank.max(LIMITS.titleCharacters).optional(),
    status: z.enum(TODO_STATUSES).optional(),
    to: position,
    of,
  }),
  scratchpad: returns<P.Scratchpad>()("anyone", {
    action: z.enum(SCRATCHPAD_ACTIONS).default("read"),
    section: nameSchema.transform((name) => name.toLowerCase()).optional(),
    text: z.string().max(LIMITS.scratchpadCharacters).optional(),
    of,
  }),
};
