import { relative } from "node:path";
import type { Runner, TestReport, TestResult } from "./report";
import { createRootPattern } from "./root-in-names";

/** What one start of a runner, or one test file's process, gave. Paths may still be absolute. */
export interface RunnerOutput {
  runner: Runner;
  tests: TestResult[];
  broken: string[];
  cutShort: string[];
  faults?: string[];
  leftOut?: string[];
}

export function createEmptyOutput(runner: Runner): RunnerOutput {
  return { runner, tests: [], broken: [], cutShort: [] };
}

/** Joins runs, given from first to last, into a report that does not depend on where the workspace is. */
export function mergeOutputs(runs: RunnerOutput[], root: string): TestReport {
  const byName = new Map<string, TestResult[]>();
  const broken = new Set<string>();
  const rootPattern = createRootPattern(root);
  for (const run of runs) {
    const groups = new Map<string, TestResult[]>();
    for (const test of run.tests.map((test) => toPortableResult(test, root, rootPattern))) {
      const key = `${test.file}\0${test.name}`;
      if (!groups.get(key)?.push(test)) groups.set(key, [test]);
      broken.delete(test.file);
    }
    for (const [key, tests] of groups) {
      // A run that filters a test out lists it as skipped, which does not repeat it.
      if (!byName.has(key) || tests.some(({ status }) => status !== "skipped")) byName.set(key, tests);
    }
    for (const file of run.broken) broken.add(toPathFromRoot(file, root));
  }
  const faults = [...new Set(runs.flatMap((run) => run.faults ?? []))];
  const leftOut = [...new Set(runs.flatMap((run) => run.leftOut ?? []))].map((file) => toPathFromRoot(file, root));
  return {
    ...(faults.length > 0 && { faults }),
    ...(leftOut.length > 0 && { leftOut }),
    runners: [...new Set(runs.map(({ runner }) => runner))],
    tests: [...byName.values()].flat().sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file)),
    broken: [...broken].sort(),
    cutShort: [...new Set(runs.flatMap(({ cutShort }) => cutShort))],
  };
}

/** Makes a path relative to the root. A path outside the workspace stays whole, which is the same from any copy. */
export function toPathFromRoot(path: string, root: string): string {
  return `${path}/`.startsWith(`${root}/`) ? relative(root, path) : path;
}

function toPortableResult(
  { file, name, status, isInline, isUnexpectedPass, skippedBy }: TestResult,
  root: string,
  rootPattern: RegExp,
): TestResult {
  const test: TestResult = { file: toPathFromRoot(file, root), name: name.replace(rootPattern, "<root>"), status };
  if (isUnexpectedPass) test.isUnexpectedPass = true;
  if (isInline) test.isInline = true;
  if (status === "skipped" && skippedBy?.startsWith(`${root}/`)) test.skippedBy = toPathFromRoot(skippedBy, root);
  return test;
}
