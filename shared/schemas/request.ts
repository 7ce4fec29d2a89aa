import * as z from "zod";
import { checkListSchema, checkSchema } from "./check";
import { nonBlank } from "./common";
import { requirementSchema } from "./plan";

const requestRequirementSchema = requirementSchema.extend({
  acceptance_checks: z.array(checkSchema).nullish().describe("Checks that a covering step must contain."),
});

const heldOutSchema = z.looseObject({
  dir: nonBlank.describe("The folder of files to lay over a copy of the workspace, from the request's own folder."),
  verify: checkListSchema.describe("What is run in that copy."),
});

export const requestSchema = z
  .looseObject({
    $schema: z.string().optional(),
    format_version: z.literal(1).optional(),
    task: nonBlank,
    requirements: z.array(requestRequirementSchema).min(1, "needs at least one requirement"),
    held_out: heldOutSchema.nullish().describe("Checks that the agents do not see."),
  })
  .meta({ title: "plan-auditor request" });
