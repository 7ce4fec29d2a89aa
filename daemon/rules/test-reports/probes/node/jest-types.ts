// ts-jest checks each module against the types that it imports, so a test depends on files that it never loads.
import { normalize } from "node:path";
import { EVERY_TEST } from "../../protocol";
import { sourceOf } from "./log";
import { note } from "./read-log";

interface Reference {
  fileName: string;
}
/** Private to ts-jest. Where it is not as expected, the record counts as incomplete. */
interface Settings {
  isolatedModules?: boolean;
  parsedTsConfig: { options: object; fileNames: string[] };
  isTestFile(file: string): boolean;
  compilerModule: {
    sys: object;
    preProcessFile(
      source: string,
      imports: true,
      requires: true,
    ): Record<"importedFiles" | "referencedFiles", Reference[]>;
    createModuleResolutionCache(folder: string, toName: (name: string) => string, options: object): object;
    resolveModuleName(...args: [name: string, from: string, options: object, host: object, cache: object]): {
      resolvedModule?: { resolvedFileName: string };
    };
  };
}
interface ScriptTransformer {
  _transformCache?: Map<string, { transformer: { constructor: { _cachedConfigSets?: { configSet: Settings }[] } } }>;
}
type NoteImports = (file: string, reader: string) => void;

const TYPESCRIPT = /\.[cm]?tsx?$/;
const MODULE_SYNTAX = /^\s*(import|export)\b/m;
const AUGMENTATION = /\bdeclare\s+(global|module)\b/;

const followers = new WeakMap<Settings, NoteImports>();

/** Logs all that a module imports, however indirectly, if ts-jest checks its types. */
export function noteTypeImports(jest: object, file: string, reader: string): void {
  try {
    for (const { transformer } of (jest as ScriptTransformer)._transformCache?.values() ?? []) {
      if (!("_configsFor" in transformer)) continue;
      for (const { configSet } of transformer.constructor._cachedConfigSets as { configSet: Settings }[]) {
        if (configSet.isolatedModules) continue;
        if (!followers.has(configSet)) followers.set(configSet, createFollower(configSet));
        followers.get(configSet)?.(file, reader);
      }
    }
  } catch {
    note("start", "ts-jest", EVERY_TEST);
  }
}

function createFollower(settings: Settings): NoteImports {
  const { compilerModule: ts, parsedTsConfig } = settings;
  const cache = ts.createModuleResolutionCache("/", (name) => name, parsedTsConfig.options);
  const importsByFile = new Map<string, string[]>();
  const followed = new Set<string>();
  const findImports = (file: string): string[] => {
    const { importedFiles, referencedFiles } = ts.preProcessFile(sourceOf(file), true, true);
    return [
      ...referencedFiles.map(({ fileName }) => file.replace(/[^/]*$/, "") + fileName),
      ...importedFiles.flatMap(
        ({ fileName }) =>
          ts.resolveModuleName(fileName, file, parsedTsConfig.options, ts.sys, cache).resolvedModule
            ?.resolvedFileName ?? [],
      ),
    ];
  };
  const noteImports: NoteImports = (start, reader) => {
    const pending = [start];
    for (const given of pending) {
      const file = normalize(given);
      if (file.includes("/node_modules/") || followed.has(`${reader}\0${file}`)) continue;
      followed.add(`${reader}\0${file}`);
      note("read", file, reader);
      if (!importsByFile.has(file)) importsByFile.set(file, findImports(file));
      pending.push(...(importsByFile.get(file) ?? []));
    }
  };
  for (const file of parsedTsConfig.fileNames)
    if (TYPESCRIPT.test(file) && !settings.isTestFile(file) && declaresGlobals(sourceOf(file)))
      noteImports(file, EVERY_TEST);
  return noteImports;
}

function declaresGlobals(source: string): boolean {
  return AUGMENTATION.test(source) || !MODULE_SYNTAX.test(source);
}
