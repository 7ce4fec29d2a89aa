import Module from "node:module";
import { IN_RUNNER, type LogRecord } from "../../protocol";
import { attempt, enterRunner, openLog, shouldKeepGoing } from "./log";

interface FileResult {
  testFilePath: string;
  testExecError?: unknown;
  testResults: { ancestorTitles: string[]; title: string; status: string; failing?: boolean }[];
}
type RunCli = (
  argv: Record<string, unknown>,
  projects: string[],
) => Promise<{ results: { testResults: FileResult[] } }>;

const NO_TEST_RUN = ["listTests", "showConfig", "clearCache"];

/** Wraps `runCLI` of `@jest/core`, which every way to start Jest goes through, when something first asks for it. */
export function watchJest(): void {
  const loader = Module as unknown as { _resolveFilename(request: string, ...rest: unknown[]): string };
  const resolve = loader._resolveFilename;
  const seen = new Set<string>();
  loader._resolveFilename = function (request, ...rest) {
    const file = resolve.call(this, request, ...rest);
    if (request === "@jest/core" && !seen.has(file)) {
      seen.add(file);
      attempt(() => wrapCore(file));
    }
    return file;
  };
}

function wrapCore(file: string): void {
  const core = require(file);
  const cached = require.cache[file];
  if (!cached || typeof core.runCLI !== "function") return;
  // The exports are getters that cannot be redefined, so the module gets a copy.
  const runCLI = { enumerable: true, value: recorded(core.runCLI) };
  cached.exports = Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(core), runCLI });
}

function recorded(runCli: RunCli): RunCli {
  return async (argv, projects) => {
    if (process.env[IN_RUNNER] || NO_TEST_RUN.some((option) => argv[option])) return runCli(argv, projects);
    const log = openLog("jest");
    const leaveRunner = enterRunner("jest");
    try {
      const outcome = await runCli(shouldKeepGoing() ? { ...argv, bail: 0 } : argv, projects);
      attempt(() => log([...outcome.results.testResults.flatMap(recordsOf), { end: true }]));
      return outcome;
    } finally {
      leaveRunner();
    }
  };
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
