// Vitest's --reporter replaces the reporters of the config, so the probe listens to the call that feeds them all.
import Module from "node:module";
import { pathToFileURL } from "node:url";
import { EVERY_TEST, type LogRecord, THE_RUNNER } from "../../protocol";
import type { TestResult } from "../../report";
import { attempt, enterRunner, type Log, openLog, shouldKeepGoing, sourceOf } from "./log";
import { creditReadsTo, notePath } from "./read-log";
import { watchEvaluatedModules } from "./reads";
import { isSelecting } from "./selection";
import { type SelectionSettings, type Specification, selectSpecifications } from "./vitest-selection";

interface Task {
  name: string;
  fails?: boolean;
  result?: { state: string; errors?: unknown[] };
  tasks?: Task[];
}
interface FileTask extends Task {
  filepath: string;
}
interface Vitest {
  mode: string;
  config: SelectionSettings & { bail?: number; coverage?: { enabled?: boolean; thresholds?: object } };
  projects: {
    config: SelectionSettings & { bail?: number };
    vite?: { config: { configFileDependencies?: string[] } };
  }[];
  state: { getFiles(): FileTask[]; getUnhandledErrors?(): unknown[] };
  report(event: string, ...args: unknown[]): Promise<void>;
  runFiles(specifications: Specification[], ...rest: unknown[]): Promise<unknown>;
}
interface Loaded {
  source?: string | Uint8Array | null;
}
type Load<Result> = (url: string, context: unknown) => Result;

const ENTRY = /\/(\.bin\/vitest|vitest\/vitest\.mjs|vitest\/dist\/cli(-wrapper)?\.js)$/;
const HANDOVER = "plan-auditor.vitest";
const RUN_ENDED = ["onFinished", "onTestRunEnd"];

export function watchVitest(): void {
  if (!ENTRY.test(process.argv[1] ?? "")) return;
  enterRunner("vitest");
  creditReadsTo(THE_RUNNER);
  watchEvaluatedModules();
  Object.defineProperty(globalThis, Symbol.for(HANDOVER), { value: listenTo });
  const { registerHooks } = Module as { registerHooks?: (hooks: object) => void };
  // Before Node 24, hooks in this thread do not mix with a project's own loaders.
  if (registerHooks && Number.parseInt(process.versions.node, 10) >= 24) {
    registerHooks({ load: (url: string, context: unknown, next: Load<Loaded>) => handOver(url, next(url, context)) });
  } else {
    attempt(() => Module.register(pathToFileURL(__filename)));
  }
}

/** The hook that `Module.register` runs in a thread of its own. */
export async function load(url: string, context: unknown, next: Load<Promise<Loaded>>): Promise<Loaded> {
  return handOver(url, await next(url, context));
}

/** Vitest 1 and 2 do not export their main class, so its module is given a last line that hands it over. */
function handOver(url: string, loaded: Loaded): Loaded {
  if (!url.includes("/vitest/dist/") || !loaded.source) return loaded;
  const source = Buffer.from(loaded.source).toString();
  if (!source.includes("\nclass Vitest {")) return loaded;
  return { ...loaded, source: `${source}\nglobalThis[Symbol.for("${HANDOVER}")]?.(Vitest.prototype);` };
}

function listenTo(prototype: Vitest): void {
  const { report, runFiles } = prototype;
  let log: Log | undefined;
  prototype.runFiles = function (all, ...rest) {
    const selected = attempt(() => (log && isSelecting() ? selectSpecifications(this, all, log) : all));
    return runFiles.call(this, selected ?? all, ...rest);
  };
  prototype.report = function (event, ...args) {
    attempt(() => {
      if (event === "onInit" && this.mode !== "benchmark") {
        log = openLog("vitest");
        if (shouldKeepGoing()) for (const { config } of [this, ...this.projects]) config.bail = 0;
        // A native bundler has read the settings and what they import.
        for (const { vite } of this.projects)
          for (const file of vite?.config.configFileDependencies ?? []) notePath("read", file, EVERY_TEST);
      } else if (RUN_ENDED.includes(event)) {
        log?.([...this.state.getFiles().flatMap(recordsOf), ...faultsOf(this), { end: true }]);
        log = undefined;
      }
    });
    return report.call(this, event, ...args);
  };
}

function faultsOf({ state, config: { bail, coverage } }: Vitest): LogRecord[] {
  const hasOwnError = ({ tasks, result }: Task): boolean =>
    tasks !== undefined && (Boolean(result?.errors?.length) || tasks.some(hasOwnError));
  return [
    ...state
      .getFiles()
      .filter(hasOwnError)
      .map(({ filepath: file }) => ({ file, fault: "it failed outside its tests" })),
    ...(state.getUnhandledErrors?.().length ? [{ fault: "an error was thrown outside the tests" }] : []),
    ...(bail ? [{ fault: "Vitest was to stop early" }] : []),
    // Vitest does not check it once a test has failed.
    ...(coverage?.enabled && coverage.thresholds ? [{ fault: "it has a coverage threshold" }] : []),
  ];
}

function recordsOf(task: FileTask): LogRecord[] {
  const file = task.filepath;
  const isInline = !/\.(test|spec)\.\w+$/.test(file) && sourceOf(file).includes("import.meta.vitest");
  const tests = [...testsIn(task, [])];
  const state = task.result?.state;
  if (state === "fail" && tests.length === 0) return [{ broken: file }];
  const records: LogRecord[] = tests.map((test) => ({ test: { ...test, file, isInline } }));
  if (state === "run" || state === "queued" || (state === undefined && tests.length === 0)) {
    records.push({ file, cutShort: "it did not run to its end" });
  }
  return records;
}

function* testsIn(suite: Task, path: string[]): Generator<Pick<TestResult, "name" | "status" | "isUnexpectedPass">> {
  for (const task of suite.tasks ?? []) {
    const names = [...path, task.name];
    const state = task.result?.state;
    const status = state === "fail" ? "failed" : state === "pass" && !task.fails ? "passed" : "skipped";
    if (task.tasks) yield* testsIn(task, names);
    else yield { name: names.join(" > "), status, isUnexpectedPass: state === "fail" && task.fails };
  }
}
