// node:test makes a subtest of each file that it has found, however it found it. The selection is applied there.
import fs from "node:fs";
import { resolve } from "node:path";
import { FIRST_LIST, SKIP_LIST } from "../../protocol";
import { attempt, openLog } from "./log";
import type { TestNode } from "./node-test-tree";
import { readList } from "./selection";

interface Subtest {
  start(): Promise<unknown>;
}

interface RootTest extends TestNode {
  config?: { cwd?: string };
  createSubtest(kind: { name: string }, name: string, ...rest: unknown[]): Subtest;
}

interface Runs {
  /** False once tests run in this process, where a further run is a test's doing. */
  isOwnRun(): boolean;
  onLeftOut(root: TestNode): void;
}

// Taken before it is wrapped, or every test would be said to look for every test file.
const findRealPath = fs.realpathSync.native;
const NO_THRESHOLDS = { lineCoverage: 0, branchCoverage: 0, functionCoverage: 0 };

/** Makes each run in this process leave out the skipped files, and start the others after the first ones. */
export function selectTestFiles(anyTest: TestNode, { isOwnRun, onLeftOut }: Runs): void {
  const [skip, first] = [readList(SKIP_LIST), readList(FIRST_LIST)];
  const prototype = Object.getPrototypeOf(anyTest) as RootTest;
  const { createSubtest } = prototype;
  const leftOut: string[] = [];
  prototype.createSubtest = function (kind, name, ...rest) {
    if (kind.name !== "FileTest" || !isOwnRun()) return createSubtest.call(this, kind, name, ...rest);
    const file = attempt(() => findRealPath(resolve(this.config?.cwd ?? "", name))) ?? "";
    if (!skip.has(file)) {
      const subtest = createSubtest.call(this, kind, name, ...rest);
      return first.has(file) ? subtest : delayStart(subtest);
    }
    if (leftOut.push(file) === 1) queueMicrotask(() => logLeftOut(leftOut.splice(0)));
    attempt(() => Object.assign(this.config ?? {}, NO_THRESHOLDS));
    onLeftOut(this);
    return { start: async () => {} };
  };
}

/** The runner starts all its files in one loop, and runs them in that order. */
function delayStart(subtest: Subtest): Subtest {
  const { start } = subtest;
  return Object.assign(subtest, { start: () => Promise.resolve().then(() => start.call(subtest)) });
}

function logLeftOut(files: string[]): void {
  openLog("node:test")([...files.map((leftOut) => ({ leftOut })), { end: true }]);
}
