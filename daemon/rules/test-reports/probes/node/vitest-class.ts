// Vitest 1 and 2 do not export their main class, so its module is given a last line that hands it over.
import fs from "node:fs";
import Module from "node:module";
import { pathToFileURL } from "node:url";
import { attempt } from "./log";

interface Loaded {
  source?: string | Uint8Array | null;
}
type Load<Result> = (url: string, context: unknown) => Result;

const HANDOVER = "plan-auditor.vitest";
const LOADER_OPTION = /(^|\s)(-r|--(require|import|loader|experimental-loader))\b/;

/** Calls `receive` with the prototype of the class, once it is loaded. */
export function awaitVitestClass<Prototype>(receive: (prototype: Prototype) => void): void {
  const stopWatching = attempt(watchLoads);
  const value = (prototype: Prototype): void => {
    attempt(() => stopWatching?.());
    receive(prototype);
  };
  Object.defineProperty(globalThis, Symbol.for(HANDOVER), { value });
}

/** The hook that `Module.register` runs in a thread of its own. */
export async function load(url: string, context: unknown, next: Load<Promise<Loaded>>): Promise<Loaded> {
  return addHandover(url, await next(url, context));
}

/** Takes the cheapest way that works, since a loader's thread slows every import. Returns the way to stop. */
function watchLoads(): (() => void) | undefined {
  const { registerHooks } = Module as { registerHooks?: (hooks: object) => { deregister(): void } };
  const major = Number.parseInt(process.versions.node, 10);
  const hasOwnLoader = LOADER_OPTION.test([process.env.NODE_OPTIONS, ...process.execArgv].join(" "));
  // Before Node 24, hooks in this thread do not mix with a project's own loaders.
  if (registerHooks && (major >= 24 || !hasOwnLoader)) {
    const hooks = registerHooks({
      load: (url: string, context: unknown, next: Load<Loaded>) => addHandover(url, next(url, context)),
    });
    return () => hooks.deregister();
  }
  if (major < 22 && !hasOwnLoader) return watchModuleReads();
  Module.register(pathToFileURL(__filename));
  return undefined;
}

/** Up to Node 21, the loader reads each module through `fs.promises`. */
function watchModuleReads(): () => void {
  const promises = fs.promises as unknown as { readFile(...args: unknown[]): Promise<Loaded["source"]> };
  const { readFile } = promises;
  let isWatching = true;
  promises.readFile = (path, ...rest) =>
    isWatching && path instanceof URL && rest.length === 0
      ? readFile(path).then((source = null) => addHandover(path.href, { source }).source)
      : readFile(path, ...rest);
  return () => {
    isWatching = false;
  };
}

function addHandover(url: string, loaded: Loaded): Loaded {
  if (!url.includes("/vitest/dist/") || !loaded.source) return loaded;
  const source = Buffer.from(loaded.source);
  if (!source.includes("\nclass Vitest {")) return loaded;
  return { ...loaded, source: `${source}\nglobalThis[Symbol.for("${HANDOVER}")]?.(Vitest.prototype);` };
}
