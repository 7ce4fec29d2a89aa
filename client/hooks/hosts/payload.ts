// Reads fields that may be missing, or of any type.

import { LIMITS } from "../../../shared/limits";
import type { HookEvent } from "../../../shared/protocol/hooks";

export type Fields = Record<string, unknown>;

const PROMPT_CHARS = 1000;

/** The first of these that is a text, and not an empty one. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find(isText);
}

export function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function promptEvent(prompt: unknown, turn?: unknown): HookEvent {
  return {
    kind: "prompt",
    text: (firstText(prompt) ?? "").slice(0, PROMPT_CHARS),
    turn: firstText(turn)?.slice(0, 200),
  };
}

export function toTask(id: unknown): string | undefined {
  return firstText(id)?.slice(0, 200);
}

export function transcriptOf({ transcript_path }: Fields): string | undefined {
  return possiblePath(transcript_path);
}

export function possiblePath(path: unknown): string | undefined {
  return isText(path) && path.length <= LIMITS.pathBytes && !path.includes("\0") ? path : undefined;
}

/** For hosts that send "preToolUse" or "PreToolUse", according to whose settings named the hook. */
export function camelCase(name: string | undefined): string {
  return (name ?? "").replace(/^./, (first) => first.toLowerCase());
}

/** Undefined when no field has a value, so that nothing is printed. */
export function unlessEmpty(fields: Fields): Fields | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}
