// Vitest's --reporter replaces the reporters of the config, so the probe listens to the call that feeds them all.
import { EVERY_TEST, type LogRecord, THE_RUNNER } from "../../protocol";
import type { TestResult } from "../../report";
import { attempt, enterRunner, type Log, openLog, shouldKeepGoing, sourceOf } from "./log";
import { creditReadsTo, note } from "./read-log";
import { isSelecting } from "./selection";
import { awaitVitestClass } from "./vitest-class";
import { beginRun, beginSearch, beginSettings, endRun, type Project } from "./vitest-reads";
import { type SelectionSettings, type Specification, selectSpecifications } from "./vitest-selection";
import { watchEvaluatedModules } from "./vitest-worker";
import { watchCalls } from "./watch-calls";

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
  projects: (Project & { config: SelectionSettings & { bail?: number } })[];
  coverageProvider?: object | null;
  state: { getFiles(): FileTask[]; getUnhandledErrors?(): unknown[] };
  report(event: string, ...args: unknown[]): Promise<void>;
  runFiles(specifications: Specification[], ...rest: unknown[]): Promise<unknown>;
}

const ENTRY = /\/(\.bin\/vitest|vitest\/vitest\.mjs|vitest\/dist\/cli(-wrapper)?\.js)$/;
const RUN_ENDED = ["onFinished", "onTestRunEnd"];

export function watchVitest(): void {
  if (!ENTRY.test(process.argv[1] ?? "")) return;
  enterRunner("vitest");
  creditReadsTo(THE_RUNNER);
  watchEvaluatedModules();
  beginSettings();
  awaitVitestClass(listenTo);
}

function listenTo(prototype: Vitest): void {
  const { report, runFiles } = prototype;
  let log: Log | undefined;
  prototype.runFiles = function (all, ...rest) {
    const selected = attempt(() => (log && isSelecting() ? selectSpecifications(this, all, log) : all));
    beginRun();
    if (this.coverageProvider) watchCalls(this.coverageProvider, "generateCoverage", () => finishReads(this));
    return runFiles.call(this, selected ?? all, ...rest);
  };
  prototype.report = function (event, ...args) {
    attempt(() => {
      if (event === "onInit" && this.mode !== "benchmark") {
        log = openLog("vitest");
        if (shouldKeepGoing()) for (const { config } of [this, ...this.projects]) config.bail = 0;
        followReads(() => beginSearch(this.projects));
      } else if (RUN_ENDED.includes(event)) {
        finishReads(this);
        log?.([...this.state.getFiles().flatMap(recordsOf), ...faultsOf(this), { end: true }]);
        log = undefined;
      }
    });
    return report.call(this, event, ...args);
  };
}

function finishReads({ projects }: Vitest): void {
  followReads(() => endRun(projects));
}

/** With a Vitest or a Vite that is not as expected, the record counts as incomplete. */
function followReads(step: () => void): void {
  try {
    step();
  } catch {
    note("start", "vitest", EVERY_TEST);
  }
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
