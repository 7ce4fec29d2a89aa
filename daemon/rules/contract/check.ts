import { posix } from "node:path";
import type { WrittenCheck } from "../../../shared/schemas/check";
import { quoteCommand, shorten } from "../../../shared/text";
import type { Document } from "../../base/documents/document";
import type { FieldPath } from "../../base/documents/json";
import { compilePythonPattern, PatternError } from "../../base/python-regex/python-pattern";
import { canonicalJson, sha256 } from "../../base/support/digest";
import { findShellSyntax } from "./shell-syntax";
import { splitCommand } from "./split-command";

const USE_A_SHELL = 'use "argv": ["sh", "-c", "..."]';
const IGNORED_OPTIONS = ["cwd", "env", "stdin"];

export interface CommandCheck {
  /** For `pytest`, `argv` holds only the arguments: the project's Python is found when the check runs. */
  type: "run" | "pytest";
  argv: string[];
  expect_exit: number;
  timeout: number;
  output_regex: string | undefined;
  max_output_bytes: number;
  retries: number;
  /** Where it writes JUnit XML. */
  report?: string;
}

export type FileCheck =
  { type: "file_exists"; path: string } | { type: "regex"; path: string; pattern: string; max_bytes: number };

/** A check in normal form: two that differ only in spelling are equal. */
export type Check = CommandCheck | FileCheck;

export function isCommand(check: Check): check is CommandCheck {
  return check.type === "run" || check.type === "pytest";
}

/** As a plan file spells it. */
export function toWritten(check: Check): object {
  return check.type === "pytest" ? { ...check, argv: undefined, args: check.argv } : check;
}

export function checkKey(check: Check): string {
  return canonicalJson(check);
}

/** Names what a check runs, whatever it expects. Stored with a seal, so its bytes are a frozen format. */
export function checkId({ type, argv, report }: CommandCheck): string {
  return sha256(canonicalJson([type, argv, report ?? null])).slice(0, 16);
}

export function describeCheck(check: Check): string {
  if (check.type === "file_exists") return `file_exists ${check.path}`;
  if (check.type === "regex") return shorten(`regex ${check.path} /${check.pattern}/`, 300);
  return shorten(quoteCommand(check.type === "pytest" ? ["pytest", ...check.argv] : check.argv), 300);
}

/** Normalises the list that proves a step or a requirement, where looking at files is not enough. */
export function toProvingChecks(written: WrittenCheck[], document: Document, path: FieldPath): Check[] {
  const checks = toChecks(written, document, path);
  if (!checks.some(isCommand))
    document.reject(path, 'needs a check that runs a command; add one of type "run" or "pytest"');
  return checks;
}

export function toChecks(written: WrittenCheck[], document: Document, path: FieldPath): Check[] {
  return written.map((check, index) => toCheck(check, document, [...path, index]));
}

export function normalisePath(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/"));
}

export function toCheck(check: WrittenCheck, document: Document, path: FieldPath): Check {
  if (check.type === "file_exists") return { type: check.type, path: normalisePath(check.path) };
  if (check.type === "regex") {
    rejectBadPattern(check.pattern, document, [...path, "pattern"]);
    return { type: check.type, path: normalisePath(check.path), pattern: check.pattern, max_bytes: check.max_bytes };
  }
  const { expect_exit, timeout, output_regex, max_output_bytes, retries } = check;
  if (output_regex) rejectBadPattern(output_regex, document, [...path, "output_regex"]);
  for (const name of IGNORED_OPTIONS.filter((option) => option in check)) {
    document.warn([...path, name], `has no effect: checks run in the workspace's root; ${USE_A_SHELL}`);
  }
  const field = check.type === "pytest" ? "args" : check.argv ? "argv" : "cmd";
  const argv = toArgv(check.type === "pytest" ? check.args : (check.argv ?? check.cmd ?? ""), document, [
    ...path,
    field,
  ]);
  if (field !== "args" && argv[0] === "") document.reject([...path, field], "must start with the name of a program");
  return {
    type: check.type === "pytest" ? "pytest" : "run",
    argv,
    expect_exit,
    timeout,
    output_regex,
    max_output_bytes,
    retries,
    ...(check.report !== undefined && { report: normalisePath(check.report) }),
  };
}

export function toArgv(command: string | string[], document: Document, path: FieldPath): string[] {
  if (Array.isArray(command)) return command;
  const words = splitCommand(command);
  if (!words) document.reject(path, "has an unclosed quote or ends in a backslash; close it, or write a list of words");
  const syntax = words && findShellSyntax(words);
  if (syntax) {
    const problem = `has ${JSON.stringify(shorten(syntax.text, 60))}, which is plain text since no shell runs it; ${USE_A_SHELL}, or quote it`;
    if (syntax.isFatal) document.reject(path, problem);
    else document.warn(path, problem);
  }
  return words?.map(({ text }) => text) ?? [];
}

function rejectBadPattern(pattern: string, document: Document, path: FieldPath): void {
  try {
    compilePythonPattern(pattern);
  } catch (error) {
    if (!(error instanceof PatternError)) throw error;
    document.reject(path, `is not a usable pattern: ${error.message}`);
  }
}
