// Records what a process reads, and for which test file.
import { syncBuiltinESMExports } from "node:module";
import vm from "node:vm";
import { EVERY_TEST, THE_RUNNER } from "../../protocol";
import { globbedFolders } from "./globs";
import { creditReadsTo, currentReader, note, notePath } from "./read-log";
import { watchVitestImports } from "./runner-imports";
import { watchCalls } from "./watch-calls";
import { watchChildren } from "./watch-children";
import { watchFiles } from "./watch-files";
import { watchModules } from "./watch-modules";

/** Private to Vitest. Where it is not as expected, no test file is announced, and the record counts as incomplete. */
interface VitestWorker {
  filepath?: string;
  config?: { isolate?: boolean };
}

export function recordReads(reader: string): void {
  creditReadsTo(reader);
  watchFiles();
  watchModules();
  watchChildren();
  syncBuiltinESMExports();
}

/** Credits all further reads to this test file. */
export function beginTestFile(file: string): void {
  note("test", file, file);
  creditReadsTo(file);
}

/** Vitest's main process reads and transforms each module, and its workers only evaluate the text. */
export function watchEvaluatedModules(): void {
  const noteModule = (options: unknown): void => {
    const id = String((options as { filename?: string } | undefined)?.filename ?? "").replace(/\?.*/s, "");
    if (!/^(\/|file:)/.test(id)) return;
    const reader = currentReader() || EVERY_TEST;
    notePath("read", id, reader);
    // The main process has listed these, for no test in particular.
    for (const folder of globbedFolders(id)) notePath("list", folder, reader);
  };
  watchCalls(vm, "runInThisContext", ([, options]) => noteModule(options));
  watchCalls(vm, "runInContext", ([, , options]) => noteModule(options));
  syncBuiltinESMExports();
}

export function followVitestWorker(): void {
  let current = THE_RUNNER;
  let scope = globalThis as { __vitest_worker__?: VitestWorker };
  creditReadsTo(() => {
    const state = scope.__vitest_worker__;
    if (typeof state?.filepath !== "string" || state.filepath === current) return current;
    // An isolated file has a worker to itself.
    if (current !== THE_RUNNER || state.config?.isolate === false) note("share", "", EVERY_TEST);
    current = state.filepath;
    note("test", current, current);
    return current;
  });
  watchVitestImports();
  watchEvaluatedModules();
  // The vm pools give each file a global object of its own.
  watchCalls(vm, "runInContext", ([, context]) => {
    if ("__vitest_worker__" in (context as object)) scope = context as typeof scope;
  });
  syncBuiltinESMExports();
}
