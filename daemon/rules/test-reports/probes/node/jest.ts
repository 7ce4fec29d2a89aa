import Module from "node:module";
import { isAbsolute } from "node:path";
import { EVERY_TEST, IN_RUNNER, type LogRecord, THE_RUNNER } from "../../protocol";
import { selectInNextRun } from "./jest-selection";
import { attempt, enterRunner, openLog, shouldKeepGoing } from "./log";
import { creditReadsTo, currentReader } from "./read-log";
import { beginTestFile } from "./reads";
import { watchJestResolver } from "./runner-imports";
import { isSelecting } from "./selection";
import { watchCalls } from "./watch-calls";

interface FileResult {
  testFilePath: string;
  testExecError?: unknown;
  testResults: { ancestorTitles: string[]; title: string; status: string; failing?: boolean }[];
}
type RunCli = (
  argv: Record<string, unknown>,
  projects: string[],
) => Promise<{
  results: { testResults: FileResult[]; wasInterrupted?: boolean; runExecError?: unknown };
  globalConfig?: { collectCoverage?: boolean; coverageThreshold?: object };
}>;

const NO_TEST_RUN = ["listTests", "showConfig", "clearCache"];

/** Every way to start Jest goes through `runCLI` of the first, and each test file gets a runtime from the second. */
const WRAPPERS = new Map([
  ["@jest/core", wrapCore],
  ["jest-runtime", wrapRuntime],
  ["jest-resolve", watchJestResolver],
]);

/** Wraps Jest's modules when something first asks for them. */
export function watchJest(): void {
  const loader = Module as unknown as { _resolveFilename(request: string, ...rest: unknown[]): string };
  const resolve = loader._resolveFilename;
  const seen = new Set<string>();
  loader._resolveFilename = function (request, ...rest) {
    const file = resolve.call(this, request, ...rest);
    if (WRAPPERS.has(request) && !seen.has(file)) {
      seen.add(file);
      attempt(() => WRAPPERS.get(request)?.(file));
    }
    return file;
  };
}

function wrapCore(file: string): void {
  const core = require(file);
  const cached = require.cache[file];
  if (!cached || typeof core.runCLI !== "function") return;
  // The exports are getters that cannot be redefined, so the module gets a copy.
  const runCLI = { enumerable: true, value: recorded(core.runCLI, file) };
  cached.exports = Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(core), runCLI });
}

/** The test file is among the runtime's arguments. With any other Jest, no test file is announced. */
function wrapRuntime(file: string): void {
  const runtime = require(file);
  let outer = THE_RUNNER;
  watchCalls(runtime.default.prototype, "teardown", () => creditReadsTo(outer));
  watchCalls(runtime, "default", (args) => {
    const testFile = args.find((each): each is string => typeof each === "string" && isAbsolute(each));
    outer = currentReader();
    if (testFile && outer === THE_RUNNER) beginTestFile(testFile);
  });
}

function recorded(runCli: RunCli, coreFile: string): RunCli {
  return async (argv, projects) => {
    if (process.env[IN_RUNNER] || NO_TEST_RUN.some((option) => argv[option])) return runCli(argv, projects);
    const log = openLog("jest");
    const leaveRunner = enterRunner("jest");
    creditReadsTo(THE_RUNNER);
    if (isSelecting()) attempt(() => selectInNextRun(coreFile, log));
    try {
      const outcome = await runCli(shouldKeepGoing() ? { ...argv, bail: 0 } : argv, projects);
      attempt(() => log([...outcome.results.testResults.flatMap(recordsOf), ...faultsOf(outcome), { end: true }]));
      return outcome;
    } finally {
      leaveRunner();
      creditReadsTo(EVERY_TEST);
    }
  };
}

function faultsOf({ results, globalConfig }: Awaited<ReturnType<RunCli>>): LogRecord[] {
  const thrown = results.testResults.filter(({ testExecError }) => testExecError);
  return [
    ...thrown.map(({ testFilePath: file }) => ({ file, fault: "it failed outside its tests" })),
    ...(results.wasInterrupted || results.runExecError ? [{ fault: "Jest stopped early" }] : []),
    ...(globalConfig?.collectCoverage && globalConfig.coverageThreshold
      ? [{ fault: "it has a coverage threshold" }]
      : []),
  ];
}

function recordsOf({ testFilePath: file, testExecError, testResults }: FileResult): LogRecord[] {
  if (testExecError && testResults.length === 0) return [{ broken: file }];
  return testResults.map(({ ancestorTitles, title, status, failing }) => ({
    test: {
      file,
      name: [...ancestorTitles, title].join(" > "),
      status: status === "failed" ? "failed" : status === "passed" && !failing ? "passed" : "skipped",
      isUnexpectedPass: status === "failed" && failing,
    },
  }));
}
