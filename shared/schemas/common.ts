import * as z from "zod";

export const NAME_PATTERN = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,127}$/u;

/** The name of a plan or the id of an agent. */
export const nameSchema = z
  .string()
  .regex(
    NAME_PATTERN,
    "must be 1 to 128 letters, digits, dots, dashes or underscores, starting with a letter or digit",
  );

/** A model's own name may hold slashes and colons. */
export const actorNameSchema = z
  .string()
  .max(200)
  .regex(/^\w[\w.-]*\/\w[\w.:@/+-]*$/, "must be written namespace/name, such as openai/gpt-5 or local/worker");

export const nonBlank = z.string().regex(/\S/, "must not be blank");

export const hasNoNul = z.refine<string>((text) => !text.includes("\0"), "must not hold a NUL character");

/** One item of a command line. */
export const word = z.string().check(hasNoNul);

/** One of `values`, written in any case. */
export function anyCase<const T extends readonly [string, ...string[]]>(values: T): z.ZodType<T[number]> {
  return z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(values));
}

export const prioritySchema = anyCase(["must", "should", "may"]);
export type Priority = z.infer<typeof prioritySchema>;

export const NOT_INSIDE = 'must be a path inside the workspace, with no leading "/" and no ".."';

export const relativePath = nonBlank.refine(
  (path) => !/^([/\\]|[A-Za-z]:)|(^|[/\\])\.\.([/\\]|$)|\0/.test(path),
  NOT_INSIDE,
);
