// How the checks used the guards that no baseline has yet, which decides what protecting them takes.

import { join, relative } from "node:path";
import { checkId } from "../../rules/contract/check";
import { listCommandChecks } from "../../rules/contract/contract";
import type { Difference } from "../../rules/guards/baseline-diff";
import { isTestSnapshot } from "../../rules/guards/conventions";
import { collectTestReads, isComplete, type ReadRecord, withoutInferred } from "../../rules/reads/record";
import { toText } from "../../storage/workspace/names";
import type { CheckContext } from "../checks/context";
import type { AuditContext, Comparison } from "./audit-context";

/** How the checks that just ran used a new or edited guard. */
export interface Use {
  difference: Difference;
  /** `test`: a runner named tests in it. `read`: such tests read it. `none`: nothing did. */
  role: "test" | "read" | "none" | "unknown";
  /** The files that the reports name for the tests that rest on it. */
  testFiles: string[];
  /** Whether adding it cannot have changed any earlier test. */
  isHarmless: boolean;
}

/** Returns the current guards that no baseline has in this form, as differences from the newest baseline. */
export function listUnprotectedGuards(comparisons: Comparison[]): Difference[] {
  // An acceptance stores every file, and protects only its own change.
  const whole = comparisons.filter(({ baseline: { releases, replaces } }) => !releases || replaces);
  const changed = whole.map(({ differences }) => differences.filter(({ kind, current }) => kind && current));
  const paths = changed.map((differences) => new Set(differences.map(({ path }) => path)));
  return (changed.at(-1) ?? []).filter(({ path }) => paths.every((each) => each.has(path)));
}

export function classifyUse(
  difference: Difference,
  { plan, context: { root, reports, reads } }: AuditContext,
  findReaders: (path: string) => string[],
): Use {
  const { path, kind } = difference;
  const use = (role: Use["role"], testFiles: string[], isHarmless: boolean): Use => ({
    difference,
    role,
    testFiles,
    isHarmless,
  });
  if (isIgnoreFile(path)) return use("none", [], true);
  if (kind !== "test" && kind !== "support") return use("unknown", [], false);
  const [file, absolute] = [toText(path), join(root, toText(path))];
  const records = reads.filter((record) => record.root === root);
  const tests = [...reports.values()].flatMap((report) =>
    report?.runners.includes("junit") ? [] : (report?.tests ?? []),
  );
  if (tests.some((test) => test.file === file)) return use("test", [file], isRunAlone(absolute, records));
  // Go names a test's package, and not its file.
  if (file.endsWith("_test.go") && [...reports.values()].some((report) => report?.runners.includes("go")))
    return use("test", [], false);
  const readers = findReaders(absolute);
  const isHarmless = kind === "support" && isTestSnapshot(path);
  if (readers.length > 0) return use("read", readers, isHarmless);
  const isKnownUnread =
    listCommandChecks(plan.order).every((check) => reports.get(checkId(check))) &&
    records.every(
      (record) => isComplete(record) && ![...record.byReader.values()].some(({ read }) => read.includes(absolute)),
    );
  return isKnownUnread ? use("none", [], true) : use("unknown", [], isHarmless);
}

/** Returns a function that names the test files which have read a file. */
export function createReaderFinder({ root, reads }: CheckContext): (path: string) => string[] {
  let readers: { file: string; read: Set<string> }[] | undefined;
  return (path) => {
    readers ??= reads
      .filter((record) => record.root === root)
      .map(withoutInferred)
      .flatMap((record) =>
        record.testFiles.map((file) => ({
          file: relative(root, file),
          read: new Set(collectTestReads(record, file)?.read),
        })),
      );
    return readers.filter(({ read }) => read.has(path)).map(({ file }) => file);
  };
}

/** Whether the test file runs in a process of its own, as a Rust file in `tests/` does. */
function isRunAlone(file: string, records: ReadRecord[]): boolean {
  const own = records.filter(({ testFiles }) => testFiles.includes(file));
  return own.length > 0 ? own.every(({ sharesProcess }) => !sharesProcess) : /\/tests\/[^/]+\.rs$/.test(file);
}

/**
 * Whether the guard is worth a baseline though no test has a new name. Where no runner names the tests, any edit may
 * add one.
 */
export function isGain(
  { difference: { path, kind, replayed, current }, role }: Use,
  comparisons: Comparison[],
): boolean {
  const forms = comparisons.map(({ differences }) => differences.find((each) => each.path === path));
  const isNew = forms.every((form) => !form?.sealed);
  if (kind === "inline") return replayed === current || isNew;
  if (kind === "test")
    return isNew || role === "unknown" || forms.every((form) => !form?.sealed || form.hasMoreAssertions);
  return kind === "support" ? isNew : isIgnoreFile(path);
}

export function isIgnoreFile(path: string): boolean {
  return /(^|\/)\.gitignore$/.test(path);
}
