import * as z from "zod";
import { LIMITS } from "../limits";
import { hasNoNul, nonBlank, relativePath, word } from "./common";

export const DEFAULT_TIMEOUT_SEC = 300;

const byteLimit = z.int().min(1024).max(LIMITS.checkOutputBytes).default(LIMITS.checkOutputBytesDefault);

function forbidden(fix: string): z.ZodOptional<z.ZodNever> {
  return z.never({ error: fix }).optional();
}

const runOptions = {
  expect_exit: z.int().min(-255).max(255).default(0).describe("The exit code that passes. Death by signal N is -N."),
  timeout: z
    .number()
    .positive()
    .max(LIMITS.checkSeconds)
    .default(DEFAULT_TIMEOUT_SEC)
    .describe("Seconds before the command is ended."),
  output_regex: z.string().min(1).optional().describe("A Python pattern that stdout and stderr together must match."),
  max_output_bytes: byteLimit.describe("More output than this fails the check."),
  retries: z.int().min(0).max(LIMITS.checkRetries).default(0).describe("Further tries after a failure."),
  report: relativePath.optional().describe("The JUnit XML that the command writes: a file, a folder or a glob."),
  pattern: forbidden('does not belong in a check that runs a command: use "output_regex"'),
  shell: forbidden('is not supported: remove it, and for shell syntax use "argv": ["sh", "-c", "..."]'),
};

export const commandCheckSchema = z
  .looseObject({
    type: z.enum(["run", "exec"]),
    cmd: nonBlank.check(hasNoNul).optional().describe("Split by POSIX quoting rules. No shell runs it."),
    argv: z.array(word).min(1).optional().describe("The program and its arguments."),
    ...runOptions,
  })
  .refine((check) => (check.cmd === undefined) !== (check.argv === undefined), 'needs exactly one of "cmd" and "argv"');

export const pytestCheckSchema = z.looseObject({
  type: z.literal("pytest"),
  args: z.union([word, z.array(word)], "must be a string or a list of strings").default([]),
  cmd: forbidden('does not belong in a pytest check: use "args"'),
  argv: forbidden('does not belong in a pytest check: use "args"'),
  ...runOptions,
});

export const fileExistsCheckSchema = z.looseObject({ type: z.literal("file_exists"), path: relativePath });

export const regexCheckSchema = z.looseObject({
  type: z.literal("regex"),
  path: relativePath,
  pattern: z.string().min(1).describe("A Python pattern, searched for anywhere in the file."),
  max_bytes: byteLimit.describe("How much of the file is searched."),
});

export const NOT_A_CHECK = 'must be a check whose "type" is run, exec, pytest, file_exists or regex';

export const checkSchema = z.discriminatedUnion(
  "type",
  [commandCheckSchema, pytestCheckSchema, fileExistsCheckSchema, regexCheckSchema],
  NOT_A_CHECK,
);
export type WrittenCheck = z.output<typeof checkSchema>;

export const checkListSchema = z.array(checkSchema).min(1, "needs at least one check");

export const outputSchema = z.looseObject({ name: nonBlank, verify: checkListSchema });
