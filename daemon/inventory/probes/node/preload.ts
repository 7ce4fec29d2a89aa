// Loaded by every Node process of a check, through NODE_OPTIONS. It waits for a test runner and does nothing else.
import { delimiter } from "node:path";
import { isMainThread } from "node:worker_threads";
import { IN_RUNNER, NODE_PROBE, SHIMS_REMOVED } from "../../protocol";
import { watchJest } from "./jest";
import { enterRunner } from "./log";
import { isTestFileProcess, watchNodeTest, watchTestFile } from "./node-test";
import { watchVitest } from "./vitest";

export { load } from "./vitest";

/** These are not read, but what their tests start must not pass for the check's own run. */
const OTHER_RUNNER = /\/(\.bin|mocha\/bin)\/(_?mocha|ava|jasmine)(\.js)?$/;

// Node also hands a preload on through execArgv, even to a child whose environment a test has emptied.
if (isMainThread && process.env.NODE_OPTIONS?.includes(NODE_PROBE)) {
  if (isTestFileProcess()) {
    watchTestFile();
  } else if (OTHER_RUNNER.test(process.argv[1] ?? "")) {
    enterRunner("other");
  } else if (!process.env[IN_RUNNER]) {
    restoreShims();
    watchNodeTest();
    watchJest();
    watchVitest();
  }
}

/** A shim takes itself off PATH, and the scripts that a package manager starts need it again. */
function restoreShims(): void {
  const folder = process.env[SHIMS_REMOVED];
  if (!folder) return;
  delete process.env[SHIMS_REMOVED];
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}
