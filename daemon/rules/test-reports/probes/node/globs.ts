// The folders that a search by pattern covers.
import fs from "node:fs";
import { attempt, sourceOf } from "./log";

// Taken before it is wrapped, and before any test can mock it.
const { readdirSync } = fs;

const GLOB_CALL = /import\.meta\.glob\w*(?:<[^(]*>)?\(\s*(\[[^\]]*\]|[^,)]+)([^)]*)/g;
/** Vite makes a glob of an import such as `./locales/${name}.js`. */
const TEMPLATE_IMPORT = /\bimport\(\s*`([^`$]+\$\{[^`]*)`/g;
/** The last extension, such as `.ts`, `.{js,tsx}` or `.?([mc])[jt]s?(x)`. */
const CODE_ENDING = /\.(?=[^.]*[jt])[cmjtsx?()[\]{},|@+$]+$/;

export interface Globs {
  folders: string[];
  /** False if a pattern starts at an alias, the root or a `base`, which only Vite can resolve. */
  isWhole: boolean;
}

/** Finds the folders that a module's `import.meta.glob` calls and computed imports search. */
export function findGlobs(file: string): Globs {
  const source = sourceOf(file);
  const calls = [...source.matchAll(GLOB_CALL)];
  const patterns = [
    ...calls.flatMap(([, given = ""]) => [...given.matchAll(/(["'`])(.+?)\1/g)].map(([, , pattern = ""]) => pattern)),
    ...[...source.matchAll(TEMPLATE_IMPORT)].map(([, template = ""]) => template.replace(/\$\{[^}]*\}/g, "*")),
  ].filter((pattern) => !pattern.startsWith("!"));
  const relative = patterns.filter((pattern) => /^\.\.?\//.test(pattern));
  const folders = relative.flatMap((pattern) => {
    const [, fixed = "", rest = ""] = /^([^*?{[(]*)\/(.*)$/.exec(pattern) ?? [];
    const folder = file.replace(/[^/]*$/, "") + fixed;
    return /\/|\*\*/.test(rest) ? listFolders(folder) : folder;
  });
  const hasBase = calls.some(([, , options = ""]) => /\bbase\b/.test(options));
  return { folders, isWhole: relative.length === patterns.length && !hasBase };
}

/** Lists a folder and all below it, apart from hidden ones and installed packages. */
export function listFolders(top: string): string[] {
  const folders = [top];
  for (const folder of folders) {
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
      if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name)) folders.push(`${folder}/${entry.name}`);
  }
  return folders;
}

/** Whether a glob or a regular expression for test files can only match JavaScript and TypeScript. */
export function matchesOnlyCode(pattern: string): boolean {
  return pattern.startsWith("!") || CODE_ENDING.test(pattern);
}
