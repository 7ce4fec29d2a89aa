import { join, resolve } from "node:path";
import { UserError } from "../../shared/errors";
import { CONTROL_DIR, isDirectory } from "../../shared/location/root";
import type { Selector } from "../../shared/protocol/review-methods";
import type { OptionSpec } from "./command";
import type { Invocation } from "./invocation";

export const TASK_OPTIONS: OptionSpec[] = [
  { flags: "--task <id>", summary: "any id for the task; by default PLAN_AUDITOR_TASK_ID, else LEGATO_TASK_ID" },
  { flags: "--name <name>", summary: "the plan's name; by default PLAN_AUDITOR_PLAN_NAME, else LEGATO_PLAN_NAME" },
];

export const SELECTOR_OPTIONS: OptionSpec[] = [
  ...TASK_OPTIONS,
  { flags: "--plan <plan>", summary: "the plan's id, or its name alone" },
];

/** Which plan is meant. `word` is an optional argument that names it, unless it is the trailing `[dir]`. */
export function selectorOf(cli: Invocation, word?: string): Selector {
  const isDir = word !== undefined && (/^\.|\//.test(word) || isDirectory(join(resolve(word), CONTROL_DIR)));
  if (isDir) cli.useDir(word);
  const [named, plan] = [isDir ? undefined : word, cli.text("plan")];
  if (named !== undefined && plan !== undefined && named !== plan)
    throw new UserError("bad_usage", `two plans were given: ${named} and --plan ${plan}`, "Give one.");
  return { task: cli.text("task"), name: cli.text("name"), plan: named ?? plan };
}

/** For a word that may look like a path without being one. Gives it back, unless it is the trailing `[dir]`. */
export function takeDir(cli: Invocation, word: string | undefined): string | undefined {
  if (word === undefined || cli.dir !== undefined) return word;
  if (!isDirectory(/^\.|\//.test(word) ? resolve(word) : join(resolve(word), CONTROL_DIR))) return word;
  cli.useDir(word);
  return undefined;
}

/** The value of an option that has two names. */
export function eitherOf<T extends string>(things: string, one: T | undefined, other: T | undefined): T | undefined {
  if (one === undefined || other === undefined || one === other) return one ?? other;
  throw new UserError("bad_usage", `two ${things} were given: ${one} and ${other}`, "Give one.");
}

/** The words of lists that are joined by commas. Undefined if there are none. */
export function wordsOf(lists: (string | undefined)[]): string[] | undefined {
  const words = lists.flatMap((list) => list?.split(",") ?? []).flatMap((word) => word.trim() || []);
  return words.length > 0 ? words : undefined;
}
