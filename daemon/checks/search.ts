// Runs in the patterns worker.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { hasCode } from "../../shared/errors";
import { LIMITS } from "../../shared/limits";
import { compilePythonPattern } from "../patterns/python-pattern";

const MAX_BYTES_PER_CHARACTER = 4;

/** `gave_up`: the pattern ran out of time or stack, so whether it matches is not known. */
export type Search = "matched" | "unmatched" | "gave_up";

export function searchText({ pattern, text }: { pattern: string; text: string }): Search {
  const found = searchEach({ pattern, texts: [text] });
  return found ? (found[0] ? "matched" : "unmatched") : "gave_up";
}

/** All under one deadline. Undefined if the pattern gave up. */
export function searchEach({ pattern, texts }: { pattern: string; texts: string[] }): boolean[] | undefined {
  const regex = compilePythonPattern(pattern);
  try {
    // node:vm is here for its timeout, the one way to interrupt a match.
    const options = { timeout: LIMITS.patternDeadlineMs };
    return runInNewContext("texts.map((text) => regex.test(text))", { regex, texts }, options);
  } catch (error) {
    if (hasCode(error, "ERR_SCRIPT_EXECUTION_TIMEOUT") || (error as Error).name === "RangeError") return undefined;
    throw error;
  }
}

/** Searches the first `maxCharacters` of a file, with its line ends read as Python reads them. */
export function searchFile({
  pattern,
  path,
  maxCharacters,
}: {
  pattern: string;
  path: string;
  maxCharacters: number;
}): { search: Search; truncated: boolean } {
  const descriptor = openSync(path, "r");
  try {
    const { size } = fstatSync(descriptor);
    const bytes = Buffer.alloc(Math.min(size, maxCharacters * MAX_BYTES_PER_CHARACTER));
    const text = legacyHookDecode(bytes.subarray(0, readSync(descriptor, bytes))).replace(/\r\n?/g, "\n");
    const truncated = size > bytes.length || text.length > maxCharacters;
    return { search: searchText({ pattern, text: text.slice(0, maxCharacters) }), truncated };
  } finally {
    closeSync(descriptor);
  }
}
