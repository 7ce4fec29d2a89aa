// Credits the modules that Vitest evaluates to the test file that asked for them.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import vm from "node:vm";
import { EVERY_TEST, THE_RUNNER } from "../../protocol";
import { listCallers } from "./callers";
import { findGlobs } from "./globs";
import { creditReadsTo, currentReader, explainRunnerAccesses, note, notePath } from "./read-log";
import { watchVitestImports } from "./runner-imports";
import { watchCalls } from "./watch-calls";

/** Private to Vitest. Where it is not as expected, no test file is announced, and the record counts as incomplete. */
interface Scope {
  __vitest_worker__?: { filepath?: string; config?: { isolate?: boolean; root?: string } };
}

const EXTERNAL_MODULE = /\.([cm]?[jt]s|json|wasm)$/;
const MOCK_CALL = /\.(mock|doMock)\(/;
const RESOLVED_IMPORT = /__vite_ssr_(?:dynamic_)?import__\(["'](\/[^"'?]+)/g;

const ownScope = globalThis as Scope;
let scope = ownScope;
let hasMocks = false;

export function followVitestWorker(): void {
  // What comes before the first file, such as its environment, may serve the next one too.
  explainRunnerAccesses(() => EVERY_TEST);
  let current = THE_RUNNER;
  let lastScope: Scope | undefined;
  creditReadsTo(() => {
    const state = scope.__vitest_worker__;
    if (typeof state?.filepath !== "string") return THE_RUNNER;
    if (state.filepath === current) return current;
    // An isolated file has a worker or a global object to itself.
    if (scope === lastScope || (scope === ownScope && state.config?.isolate === false)) note("share", "", EVERY_TEST);
    lastScope = scope;
    current = state.filepath;
    note("test", current, current);
    return current;
  });
  watchCalls(fs, "readFileSync", noteCachedRead);
  watchCalls(fs.promises, "readFile", noteCachedRead);
  watchVitestImports();
  watchEvaluatedModules();
}

/** Vitest's main process reads and transforms each module, and its workers only evaluate the text. */
export function watchEvaluatedModules(): void {
  // The vm pools give each file a global object of its own, and load environments outside it.
  watchCalls(vm, "runInThisContext", ([code, options]) => {
    scope = ownScope;
    noteModule(String(code), options);
  });
  watchCalls(vm, "runInContext", ([code, context, options]) => {
    if ("__vitest_worker__" in (context as object)) scope = context as Scope;
    noteModule(String(code), options);
  });
  syncBuiltinESMExports();
}

/** A vm pool's worker reads a module that Vite does not transform only once, for all its test files. */
function noteCachedRead([path]: unknown[]): void {
  if (scope === ownScope || String(path).includes("/node_modules/") || !EXTERNAL_MODULE.test(String(path))) return;
  if (listCallers()[0]?.includes("/vitest/dist/")) notePath("read", path, EVERY_TEST);
}

function noteModule(code: string, options: unknown): void {
  const id = String((options as { filename?: string } | undefined)?.filename ?? "").replace(/\?.*/s, "");
  if (!/^(\/|file:)/.test(id)) return;
  const reader = currentReader() || EVERY_TEST;
  notePath("read", id, reader);
  if (id.includes("/node_modules/")) return;
  // The main process has listed these, for no test in particular.
  for (const folder of findGlobs(id).folders) notePath("list", folder, reader);
  // A module that a factory replaces is never evaluated, but it may have to exist.
  hasMocks ||= MOCK_CALL.test(code);
  const root = scope.__vitest_worker__?.config?.root;
  if (!hasMocks || !root) return;
  for (const [, url = ""] of code.matchAll(RESOLVED_IMPORT))
    if (!url.startsWith("/@id/"))
      notePath("seek", url.startsWith("/@fs/") ? url.slice("/@fs".length) : root + url, reader);
}
