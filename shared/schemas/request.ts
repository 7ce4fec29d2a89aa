import * as z from "zod";
import { checkSchema } from "./check";
import { nonBlank } from "./common";
import { requirementSchema } from "./plan";

export const requestRequirementSchema = requirementSchema.extend({
  acceptance_checks: z.array(checkSchema).nullish().describe("Checks that a covering step must contain."),
});

export const requestSchema = z
  .looseObject({
    $schema: z.string().optional(),
    format_version: z.literal(1).optional(),
    task: nonBlank,
    requirements: z.array(requestRequirementSchema).min(1, "needs at least one requirement"),
  })
  .meta({ title: "plan-auditor request" });
