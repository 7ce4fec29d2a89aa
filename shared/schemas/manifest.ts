import * as z from "zod";
import { LIMITS } from "../limits";
import { QUESTION_KINDS } from "../protocol/review";
import { nonBlank } from "./common";

const idSchema = nonBlank.trim();

const optionSchema = z.strictObject({ id: idSchema, label: nonBlank, description: z.string().optional() });

const questionSchema = z.strictObject({
  id: idSchema.describe("Stays the same from one revision to the next."),
  kind: z.enum(QUESTION_KINDS),
  prompt: nonBlank,
  rationale: z.string().default("").describe("Why the agent asks."),
  required: z.boolean().default(false).describe("The plan cannot be approved without an answer."),
  options: z.array(optionSchema).max(LIMITS.questionOptions).default([]),
  recommended_options: z.array(z.string().trim()).default([]),
});
export type WrittenQuestion = z.output<typeof questionSchema>;

/** A bundle's plan.json. */
export const manifestSchema = z
  .strictObject({
    $schema: z.string().optional(),
    schema_version: z.literal(1),
    title: nonBlank.max(LIMITS.titleCharacters),
    summary: z.string().max(LIMITS.summaryCharacters).default(""),
    questions: z.array(questionSchema).max(LIMITS.questions).default([]),
  })
  .meta({ title: "plan-auditor bundle manifest" });
export type Manifest = z.output<typeof manifestSchema>;
