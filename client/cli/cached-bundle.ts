// Compiling a bundle takes longer than the daemon does to answer, and Node 20 has no compile cache of its own.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { stateHome } from "../../shared/location/home";

declare const BUILD_ID: string;

const KEEP_OTHERS_MS = 7 * 86_400_000;

/** What `require` would give. The compiled code is kept in the state folder, where no sandboxed agent can write. */
export function requireCached<Exports>(name: "hook" | "commands"): Exports {
  const filename = join(__dirname, `${name}.cjs`);
  const source = `(function (require, module, __dirname) {${readFileSync(filename, "utf8")}\n})`;
  const cacheFile = (): string => join(stateHome(process.env), "code", `${name}-${BUILD_ID}-${process.versions.v8}`);
  const cachedData = attempt(() => readFileSync(cacheFile()));
  if (!cachedData) process.once("exit", () => attempt(() => store(cacheFile(), source, filename)));
  const loaded = { exports: {} };
  new Script(source, { filename, cachedData }).runInThisContext()(require, loaded, __dirname);
  return loaded.exports as Exports;
}

function store(file: string, source: string, filename: string): void {
  const folder = dirname(file);
  // A command that needed no state folder leaves none.
  statSync(join(folder, "..", "workspaces"));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  // Every function is compiled, whichever this call used. Another name keeps V8 from reusing its lazy copy.
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename: `${filename} ` });
  setFlagsFromString("--lazy");
  writeFileSync(`${file}.${process.pid}`, script.createCachedData(), { flush: true });
  renameSync(`${file}.${process.pid}`, file);
  for (const other of readdirSync(folder).map((name) => join(folder, name)))
    if (Date.now() - statSync(other).mtimeMs > KEEP_OTHERS_MS) rmSync(other);
}

/** Without its cache a command is only slower. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
