import * as z from "zod";
import { AUTOMATION_PROFILES } from "../choices";
import { LIMITS } from "../limits";
import { ARGUMENT_TYPES } from "../protocol/actions";
import { commandCheckSchema, fileExistsCheckSchema, NOT_A_CHECK, pytestCheckSchema, regexCheckSchema } from "./check";
import { actorNameSchema, hasNoNul, nonBlank } from "./common";
import { planSchema } from "./plan";

export const TYPE_SYNONYMS = { str: "string", int: "integer", float: "number", bool: "boolean" } as const;

export const actionNameSchema = z
  .string()
  .regex(
    /^([A-Za-z0-9][\w.-]{0,63}\/)?[A-Za-z0-9][\w.-]{0,63}$/,
    "must be written namespace/name, such as local/lint, each of up to 64 letters, digits, dots, dashes or underscores",
  );

const NOT_A_NAME = "must be up to 64 letters, digits, dashes or underscores, starting with a letter";
const argumentName = z.string().regex(/^[A-Za-z][\w-]{0,63}$/, NOT_A_NAME);
const value = z.union([z.string(), z.number(), z.boolean()], "must be a string, a number, true or false");
const prose = nonBlank.max(LIMITS.remarkCharacters).check(hasNoNul);
const actor = actorNameSchema.nullish();
const ignored = z.unknown().optional().describe("Accepted, and has no effect.");

const check = z.discriminatedUnion(
  "type",
  [commandCheckSchema.strict(), pytestCheckSchema.strict(), fileExistsCheckSchema.strict(), regexCheckSchema.strict()],
  NOT_A_CHECK,
);

const argumentFields = {
  type: z.enum([...ARGUMENT_TYPES, "str", "int", "float", "bool"]).default("string"),
  required: z.boolean().default(false),
  default: value.nullish(),
  description: prose.nullish(),
  choices: z.array(value).min(1).nullish(),
  validation_pattern: nonBlank.nullish().describe("A Python pattern. With no ^ or $, it must match the whole value."),
};

const invariantSchema = z.strictObject({
  text: prose.optional(),
  description: prose.optional().describe('The same as "text".'),
  check: check.optional(),
  checks: z.array(check).optional(),
});

export const actionSchema = z
  .strictObject({
    $schema: z.string().optional(),
    name: actionNameSchema.describe("namespace/name. A bare name is in local/."),
    description: prose.describe("The task, in a line."),
    long_description: prose.nullish().describe("Further instructions for the actors."),
    definition_of_done: prose,
    strategy_actor: actor.describe("Plans the steps. With none, the plan is one step."),
    execution_actor: actor,
    estimation_actor: actor,
    invariant_actor: actor,
    arguments: z
      .union(
        [
          z.array(z.strictObject({ name: argumentName, ...argumentFields })),
          z.record(argumentName, z.strictObject(argumentFields), NOT_A_NAME),
        ],
        'must be a list of arguments that each have a "name", or a map of them by name',
      )
      .nullish(),
    invariants: z
      .array(z.union([prose, invariantSchema], 'must be a sentence, or have a "text" and a "check"'))
      .max(LIMITS.invariants)
      .nullish()
      .describe("What must stay true. One with a check is enforced."),
    automation_profile: z.enum(AUTOMATION_PROFILES).nullish(),
    checks: z.array(check).nullish().describe("What proves the work, as in a plan's verify."),
    project_tests: z.boolean().default(false).describe("Each project's own test command is a check too."),
    unguarded: planSchema.shape.unguarded,
    must_fail_first: z.boolean().default(false).describe("At least one new test must fail on the code as it was."),
    read_only: z.boolean().default(false).describe("Its runs are never applied."),
    reusable: z.boolean().default(true).describe("If false, it is archived on its first use."),
    state: z.enum(["available", "archived"]).default("available"),
    review_actor: ignored,
    apply_actor: ignored,
    inputs_schema: ignored,
  })
  .meta({ title: "plan-auditor action" });
export type WrittenAction = z.output<typeof actionSchema>;
