// Says whom the reads of Vitest's main process count for. It serves all the test files at once.
import { resolve } from "node:path";
import { type Access, EVERY_TEST, NO_TEST, THE_RUNNER } from "../../protocol";
import { isCalledDirectlyByProject, listCallers } from "./callers";
import { findGlobs, matchesOnlyCode } from "./globs";
import { explainRunnerAccesses, note, notePath } from "./read-log";

interface Module {
  file: string | null;
  importedModules: Set<Module>;
}
/** From Vite 6 a server has several environments. Before that, it is its own. */
interface Environment {
  moduleGraph: { idToModuleMap: Map<string, Module> };
}
interface Server extends Environment {
  config: { configFileDependencies?: string[] };
  environments?: Record<string, Environment>;
}
export interface Project {
  config: { root: string; include?: string[]; typecheck?: { enabled?: boolean }; browser?: { enabled?: boolean } };
  vite?: Server;
  /** Its name before Vitest 3. */
  server?: Server;
}

const VITEST_ITSELF = /\/node_modules\/(vite|vitest|vite-node|@vitest\/[^/]+)\/dist\//;
const TSCONFIG_SEARCH = /\/node_modules\/(tsconfck|vite-tsconfig-paths)\//;
const STYLESHEET = /\.(css|less|s[ac]ss|styl|stylus|pcss|postcss|sss)$/;

/** Folders whose reader is known only later, since the stack does not show who began a search. */
const listed = new Set<string>();
const loaded = new Set<string>();
let isRunning = false;

/** While Vitest loads its settings and plugins. */
export function beginSettings(): void {
  explainRunnerAccesses((access, path) => {
    if (access === "read") return EVERY_TEST;
    const [caller = ""] = listCallers();
    if (TSCONFIG_SEARCH.test(caller)) return undefined;
    if (access === "seek") return EVERY_TEST;
    if (isCalledDirectlyByProject()) return EVERY_TEST;
    if (!VITEST_ITSELF.test(caller)) listed.add(resolve(path));
    return undefined;
  });
}

/** While it looks for test files. What it finds there can add one, but changes none. */
export function beginSearch(projects: Project[]): void {
  const roots = projects.map(({ config }) => `${config.root}/`);
  // These were listed in search of the projects.
  const isAboveProject = (folder: string): boolean => roots.some((root) => root.startsWith(`${folder}/`));
  for (const folder of listed) if (roots.length < 2 || !isAboveProject(folder)) note("list", folder, EVERY_TEST);
  listed.clear();
  for (const { config, vite, server } of projects) {
    // A native bundler has read the settings and what they import.
    for (const file of (vite ?? server)?.config.configFileDependencies ?? []) notePath("read", file, EVERY_TEST);
    if (config.typecheck?.enabled) note("start", "tsc", EVERY_TEST);
    if (config.browser?.enabled) note("start", "browser", EVERY_TEST);
  }
  const findsOnlyCode = projects.every(({ config }) => config.include?.every(matchesOnlyCode));
  explainRunnerAccesses((access) => (access === "read" || (access === "list" && !findsOnlyCode) ? NO_TEST : undefined));
}

/** While it runs the global set-up and serves the workers. */
export function beginRun(): void {
  isRunning = true;
  explainRunnerAccesses(explainWhileRunning);
}

/** What follows is coverage, reports and teardown. */
export function endRun(projects: Project[]): void {
  if (!isRunning) return;
  isRunning = false;
  explainRunnerAccesses((access) => (access === "read" ? NO_TEST : undefined));
  // A worker credits a module's own globs to its test file.
  const globs = listed.size > 0 ? [...loaded].map(findGlobs) : [];
  if (globs.every(({ isWhole }) => isWhole))
    for (const folder of globs.flatMap(({ folders }) => folders)) listed.delete(resolve(folder));
  for (const folder of listed) note("list", folder, EVERY_TEST);
  // What a stylesheet imports becomes part of its text, and no worker sees it.
  for (const { moduleGraph } of listEnvironments(projects)) {
    for (const { file, importedModules } of moduleGraph.idToModuleMap.values())
      if (STYLESHEET.test(file ?? "")) for (const part of importedModules) notePath("read", part.file, EVERY_TEST);
  }
}

function explainWhileRunning(access: Access, path: string): string | undefined {
  if (access === "list" && isCalledDirectlyByProject()) return EVERY_TEST;
  if (access === "list") {
    listed.add(resolve(path));
    return undefined;
  }
  // A plugin's output may reach any test.
  if (!VITEST_ITSELF.test(listCallers()[0] ?? "")) return EVERY_TEST;
  if (access === "seek") return undefined;
  loaded.add(path);
  return THE_RUNNER;
}

function listEnvironments(projects: Project[]): Environment[] {
  const servers = new Set(projects.flatMap(({ vite, server }) => vite ?? server ?? []));
  return [...servers].flatMap((server) => Object.values(server.environments ?? { server }));
}
