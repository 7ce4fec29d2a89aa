import { basename, resolve } from "node:path";
import type { LogRecord } from "../../protocol";
import type { TestResult } from "../../report";
import type { Ending } from "./ending";
import { sourceOf } from "./log";

/** The fields that we read of node:test's own `Test`, `Suite` and `FileTest`. */
export interface TestNode {
  name: string;
  parent: TestNode | null;
  subtests: TestNode[];
  hooks: { after: TestNode[] };
  harness: object;
  reportedType?: string;
  /** Set when several files share a process. */
  entryFile?: string | null;
  startTime: bigint | null;
  endTime: bigint | null;
  passed: boolean;
  error: { cause?: unknown; failureType?: string } | null;
  skipped: boolean;
  isTodo: boolean;
  expectFailure?: unknown;
  filtered?: boolean;
}

const SCRIPT_TEST = "(whole file)";
const LOAD_FAILURE = /MODULE_NOT_FOUND|ERR_UNKNOWN_FILE_EXTENSION|ERR_REQUIRE_ESM|ERR_UNSUPPORTED_|ERR_PACKAGE_/;

/** What became of the tests of this process. `file` is undefined for `node --test` itself. */
export function recordsOfProcess(file: string | undefined, first: TestNode | undefined, ending: Ending): LogRecord[] {
  let root = first;
  while (root?.parent) root = root.parent;
  if (!root) return file ? recordsOfScript(file, ending) : [];
  // Each of these is a process with a log of its own.
  if (root.subtests.every((test) => test.constructor.name === "FileTest")) {
    return root.subtests.some(isPending) ? [{ cutShort: "it ended before every test file had run" }] : [];
  }
  const records = root.subtests.flatMap((test) =>
    file === undefined && isPlaceholder(test)
      ? recordsOfPlaceholder(test, ending)
      : recordsOf(test, test.entryFile ?? file ?? "", []),
  );
  const nodes = descendantsOf(root);
  const isTearingDown = nodes.some(({ hooks }) => hooks.after.some(({ startTime }) => startTime !== null));
  const files = new Set([file, ...nodes.map(({ entryFile }) => entryFile)]);
  const isForeignExit = ending.exitedBy !== undefined && !files.has(ending.exitedBy) && !isTearingDown;
  if (root.subtests.some(isPending) || isForeignExit) return [...records, { file, cutShort: whyCutShort(ending) }];
  // The tests that the file would have declared after it threw are unknown.
  const threwOutside = ending.uncaught && ending.code !== 0 && !records.some(({ test }) => test?.status === "failed");
  if (threwOutside && file) return [...records, { broken: file }];
  return hasFailedOutside(nodes, ending) ? [...records, { file, fault: "it failed outside its tests" }] : records;
}

/** Whether a suite, an `after` hook or the process itself failed, for a reason that no test's result shows. */
function hasFailedOutside(nodes: TestNode[], { code, strays = [] }: Ending): boolean {
  const groups = nodes.filter((node) => (isSuite(node) || !node.parent) && !isTodo(node));
  const failed = nodes.filter((node) => node.parent && !isSuite(node) && statusOf(node) === "failed");
  if (failed.length === 0 && code !== 0) return true;
  return (
    groups.some(
      ({ error, hooks }) => (error && error.failureType !== "subtestsFailed") || hooks.after.some((hook) => hook.error),
    ) || strays.some((stray) => !nodes.some(({ error }) => error === stray || error?.cause === stray))
  );
}

/** Whether a file imports node:test for more than its mocks. */
export function importsTests(file: string): boolean {
  const mockOnly = /\{\s*mock\s*\}\s*(from|=\s*require\()\s*["']node:test["']/g;
  return /(from|import|require)[\s(]*["']node:test["']/.test(codeOf(file).replace(mockOnly, ""));
}

function recordsOf(test: TestNode, file: string, path: string[]): LogRecord[] {
  if (test.filtered) return [];
  const names = [...path, test.name];
  const below = test.subtests.flatMap((subtest) => recordsOf(subtest, file, names));
  if (!isSuite(test)) return [{ test: { file, name: names.join(" > "), status: statusOf(test) } }, ...below];
  return test.error && below.length === 0 ? [{ broken: file }] : below;
}

function statusOf(test: TestNode): TestResult["status"] {
  if (isTodo(test) || (test.endTime === null && !test.error && !test.passed)) return "skipped";
  if (!test.passed) return "failed";
  return test.skipped || test.expectFailure ? "skipped" : "passed";
}

/** Node 20 does not hand a suite's `todo` down, although it excuses the failures in it. */
function isTodo(test: TestNode | null): boolean {
  return test !== null && (test.isTodo || isTodo(test.parent));
}

/** A file that declared no test. Node calls it a passing test, which it is only if it checks something itself. */
function recordsOfScript(file: string, { code, exitedBy, uncaught }: Ending): LogRecord[] {
  const isScript = !importsTests(file) && /\b(assert|throw|process\.exit(Code)?)\b|\bexpect\(/.test(codeOf(file));
  if (code !== 0 && (!isScript || isLoadFailure(uncaught?.error))) return [{ broken: file }];
  if (code === 0 && exitedBy !== undefined && (exitedBy !== file || importsTests(file))) {
    return [{ file, cutShort: whyCutShort({ code, exitedBy, uncaught }) }];
  }
  return isScript ? [{ test: { file, name: SCRIPT_TEST, status: code === 0 ? "passed" : "failed" } }] : [];
}

/** What stands for a file with no tests when several files share a process. */
function isPlaceholder(test: TestNode): boolean {
  return Boolean(test.entryFile) && resolve(test.name) === test.entryFile;
}

function recordsOfPlaceholder(test: TestNode, ending: Ending): LogRecord[] {
  const uncaught = test.error ? { error: test.error } : undefined;
  return recordsOfScript(resolve(test.name), { ...ending, code: uncaught ? 1 : 0, exitedBy: undefined, uncaught });
}

/** A suite's `after` hook may exit once the tests in it are done. */
function isPending(test: TestNode): boolean {
  if (test.endTime !== null || test.filtered || test.skipped) return false;
  if (isSuite(test)) return test.subtests.length === 0 || test.subtests.some(isPending);
  return !test.passed && !test.error;
}

function isSuite(test: TestNode): boolean {
  return test.reportedType === "suite";
}

function descendantsOf(test: TestNode): TestNode[] {
  return [test, ...test.subtests.flatMap(descendantsOf)];
}

function isLoadFailure(error: unknown): boolean {
  return error instanceof SyntaxError || LOAD_FAILURE.test(String((error as { code?: unknown } | undefined)?.code));
}

function whyCutShort({ exitedBy }: Ending): string {
  return `${exitedBy ? `${basename(exitedBy)} called process.exit` : "its process ended"} before the tests had finished`;
}

/** The source without the comments that start a line, which is how code is commented out. */
function codeOf(file: string): string {
  return sourceOf(file).replace(/^[ \t]*(\/\/.*|\/\*[\s\S]*?\*\/)/gm, "");
}
