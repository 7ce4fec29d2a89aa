// Credits what Jest reads to the running test file, or to every test where a cache serves the later ones.
import Module from "node:module";
import { type Access, EVERY_TEST, NO_TEST, THE_RUNNER } from "../../protocol";
import { listCallers } from "./callers";
import { listFolders, matchesOnlyCode } from "./globs";
import { noteTypeImports } from "./jest-types";
import { attempt } from "./log";
import { creditReadsTo, currentReader, explainRunnerAccesses, note, notePath } from "./read-log";
import { watchCalls } from "./watch-calls";
import { noteMissingModule } from "./watch-modules";

type Methods = Record<string, (...args: never[]) => unknown>;
export interface ProjectSettings {
  roots: string[];
  testMatch: string[];
  testRegex: (string | RegExp)[];
}

const JEST_ITSELF =
  /\/node_modules\/(@jest\/[^/]+|jest-(circus|cli|config|message-util|resolve|runner|runtime|snapshot|util))\//;
const INDEXER = /\/node_modules\/jest-haste-map\//;
const REPORTER = /\/node_modules\/(@jest\/reporters|istanbul-(lib-[^/]+|reports)|v8-to-istanbul)\//;
const COMPILER = /\/node_modules\/(typescript|ts-jest)\//;

const watchedResolvers = new WeakSet<object>();
let testFile: string | undefined;
/** The files that are being loaded or transformed, which is done once for all the test files of a process. */
const underWay: string[] = [];
let indexesUnderWay = 0;
let isWatching = false;

/** Starts the record of Jest's main process, or of one of its workers. */
export function recordJestReads(): void {
  creditReadsTo(() => (testFile && underWay.length === 0 ? testFile : THE_RUNNER));
  if (isWatching) return;
  isWatching = true;
  explainRunnerAccesses(explainAccess);
  // Node's own loader serves settings, environments, transformers and resolvers, but no test.
  runAsRunner(Module.prototype as unknown as Methods, "load", (file) => {
    if (!file.includes("/node_modules/")) notePath("read", file, EVERY_TEST);
  });
}

/** The test file is among the runtime's arguments. With any other Jest, no test file is announced. */
export function watchRuntime(exports: { default: { prototype: object } }): void {
  watchAnswers(exports.default as unknown as Methods, "createHasteMap", (index) => {
    watchCalls(index as object, "build", () => indexesUnderWay++);
    watchAnswers(index as Methods, "build", () => indexesUnderWay--);
  });
  watchCalls(exports.default.prototype, "teardown", () => {
    testFile = undefined;
  });
  watchCalls(exports, "default", (args) => {
    const file = args.find((each): each is string => typeof each === "string" && each.startsWith("/"));
    if (!file || currentReader() !== THE_RUNNER) return;
    const [, , resolver, transformer] = args as [unknown, unknown, Methods, Methods];
    watchResolver(resolver);
    for (const name of ["transform", "transformAsync", "transformJson"]) {
      runAsRunner(transformer, name, (module) => {
        notePath("read", module, file);
        if (!module.includes("/node_modules/")) noteTypeImports(transformer, module, file);
      });
    }
    testFile = file;
    note("test", file, file);
    note("read", file, file);
  });
}

/** A new file that is not code is taken for a test only if its folder counts as listed. */
export function noteTestSearch(projects: ProjectSettings[]): void {
  for (const { roots, testMatch, testRegex } of projects) {
    const patterns = [...testMatch, ...testRegex.map((each) => (typeof each === "string" ? each : each.source))];
    if (!patterns.every(matchesOnlyCode))
      for (const folder of roots.flatMap(listFolders)) note("list", folder, NO_TEST);
  }
}

function explainAccess(access: Access, path: string): string | undefined {
  // Jest lists the whole tree for its index. With a cold cache it reads every module, also in its workers.
  if (indexesUnderWay > 0 || underWay.includes(path)) return undefined;
  const callers = listCallers();
  const [nearest = ""] = callers;
  if (callers.some((file) => INDEXER.test(file))) return undefined;
  if (callers.some((file) => REPORTER.test(file))) return access === "read" ? NO_TEST : undefined;
  // ts-jest reads the whole project too. `noteTypeImports` knows which part bears on which test.
  if (COMPILER.test(nearest)) return access === "read" && /\/[^/]*\.json$/.test(path) ? THE_RUNNER : undefined;
  if (!JEST_ITSELF.test(nearest)) return EVERY_TEST;
  return access === "read" && !/\/@jest\/(transform|test-sequencer)\//.test(nearest) ? THE_RUNNER : undefined;
}

/** Makes the reads of a method, whose first argument is a file, count as the runner's. Then shows `after` the file. */
function runAsRunner(holder: Methods, name: string, after: (file: string) => void): void {
  const original = holder[name] as (...args: unknown[]) => unknown;
  if (typeof original !== "function") throw new TypeError(`Jest has no ${name}`);
  holder[name] = function (this: unknown, file: string, ...rest: unknown[]) {
    const finish = (): void => {
      attempt(() => after(file));
      underWay.splice(underWay.lastIndexOf(file), 1);
    };
    underWay.push(file);
    let result: unknown;
    try {
      result = original.call(this, file, ...rest);
      return result instanceof Promise ? result.finally(finish) : result;
    } finally {
      if (!(result instanceof Promise)) finish();
    }
  };
}

/** The resolver remembers what it has seen on disk, or is native, so its answers are logged. */
function watchResolver(resolver: Methods): void {
  const type = resolver.constructor as unknown as Methods;
  if (watchedResolvers.has(type)) return;
  watchedResolvers.add(type);
  for (const form of ["", "Async"]) {
    // A module that a factory replaces is never read, but it has to exist.
    watchAnswers(Object.getPrototypeOf(resolver), `resolveModule${form}`, (found) =>
      notePath("seek", found, testFile ?? THE_RUNNER),
    );
    // This is where `moduleNameMapper` led.
    watchAnswers(type, `findNodeModule${form}`, (found, [path]) => {
      if (!found && String(path).startsWith("/")) noteMissingModule(String(path), "/");
    });
  }
}

/** Shows `observe` the result of each call, which is undefined if the call throws. */
function watchAnswers(holder: Methods, name: string, observe: (answer: unknown, args: unknown[]) => void): void {
  const original = holder[name] as (...args: unknown[]) => unknown;
  holder[name] = function (this: unknown, ...args: unknown[]) {
    const show = (answer: unknown): void => attempt(() => observe(answer, args));
    let result: unknown;
    try {
      result = original.apply(this, args);
      return result;
    } finally {
      if (result instanceof Promise) result.then(show, () => show(undefined));
      else show(result);
    }
  };
}
