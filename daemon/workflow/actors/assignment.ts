// What every kind of actor is given, and how it fails.
import { stripVTControlCharacters } from "node:util";
import { UserError } from "../../../shared/errors";
import type { TokenUse } from "../../../shared/protocol/runs";
import { shorten } from "../../../shared/text";
import { redact } from "../../base/process/redact";
import type { Lease } from "../../state/context/lease";
import type { Mask } from "./mask";

const SHOWN_LINES = 12;
const SHOWN_LINE_LENGTH = 400;

/** Does the work, and gives the text of the reply. */
export type Actor = (assignment: Assignment) => Promise<string>;

export interface Assignment {
  actor: string;
  /** With its secrets masked. */
  prompt: string;
  /** A real path. */
  folder: string;
  access: "none" | "read" | "write";
  /** The commands that it may run without asking. */
  checks: string[][];
  env: Record<string, string>;
  /** Text that must not be shown. */
  secrets: string[];
  /** All else that is sent to a model passes through it. */
  mask: Mask;
  /** The files of the folder that the project does not ignore. */
  listUnignored(): Promise<string[]>;
  lease: Lease;
  timeoutMs: number;
  signal: AbortSignal;
  count(use: TokenUse): void;
}

/** `said` is the actor's own account, of which the end is shown. */
export function failure({ actor, secrets }: Assignment, cause: string, hint: string, said: string = ""): UserError {
  const lines = redact(stripVTControlCharacters(said), secrets)
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== "")
    .slice(-SHOWN_LINES)
    .map((line) => shorten(line, SHOWN_LINE_LENGTH));
  const message = `actor ${actor} ${redact(cause, secrets)}`;
  return new UserError("actor_failed", message, hint, lines.length > 0 ? lines : undefined);
}

/** A failure that another attempt would only repeat, so a run spends none on it. */
export function limitReached(assignment: Assignment, cause: string, hint: string, said?: string): UserError {
  const { message, problems } = failure(assignment, cause, hint, said);
  return new UserError("actor_limited", message, hint, problems);
}

export function timedOut(assignment: Assignment, said?: string): UserError {
  const hint = `Give it longer in .plan-auditor/supervisor.json: "actors": {"${assignment.actor}": {"timeout_sec": N}}`;
  return failure(assignment, `did not finish within ${assignment.timeoutMs / 1000} s`, hint, said);
}
