// Runs in the files worker. Stores a tree, so that it can be laid out again.

import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { ignoring } from "../../../shared/errors";
import type { GuardSummary } from "../../../shared/protocol/results";
import { capped } from "../../../shared/text";
import { findObjectHome, storeFiles } from "../../storage/scratch/store-files";
import { BlobStore } from "../../storage/workspace/blob-store";
import { type ContentRef, toHash } from "../../storage/workspace/content-ref";
import { type ScanPlace, scanWithGitIds, withScanErrorsExplained } from "../../storage/workspace/fingerprint";
import { listDifferingPaths, type ManifestEntry, toContentMap } from "../../storage/workspace/manifests";
import { GONE, toByteString, toSystemPath, toText } from "../../storage/workspace/names";
import { dropDependencies, toParentFolder } from "../../storage/workspace/tree";
import { putNotes, readNotes, type TestBaseline } from "./baseline";
import { classifyByConvention } from "./conventions";
import { classifyByUse } from "./references";
import { GuardRules, type GuardSpec } from "./rules";
import { countInlineTests, withSealedRunnerConfig } from "./runner-config";
import { followCommand, parseScripts } from "./scripts";
import { storeCommit } from "./store-commit";
import { WorkingTree } from "./working-tree";

/** A runner's setting that names files, with its value. */
const LOADING_SETTING =
  /\b(setupFiles\w*|global(Setup|Teardown)|testEnvironment|testResultsProcessor|snapshotSerializers|preset)["']?\s*:\s*(\[[^\]]*|.*)/g;

export interface TreeRequest extends ScanPlace {
  spec: GuardSpec;
  /** Stores this commit's tree in place of the working tree. */
  commit?: string | undefined;
  /** The baseline that this one takes over from. */
  earlier?: TestBaseline | undefined;
}

/** Stores every file of the working tree or of a commit, and returns their test baseline. */
export function storeTree({ spec, commit, earlier, ...place }: TreeRequest): TestBaseline {
  return withScanErrorsExplained(() => {
    const store = new BlobStore(place.files.contents);
    const scanned = dropDependencies(scanWithGitIds(place, findObjectHome(place.root)?.gitHash));
    const workingTree = new WorkingTree(place, scanned);
    const found = (earlier && commit === undefined && readFoundGuards(store, earlier)) || [];
    const rules = new GuardRules(spec, { found, work: [] });
    const { root } = place;
    const files =
      commit === undefined
        ? storeWorkingFiles(store, root, [...scanned, ...listIgnoredGuards(workingTree, rules)], rules)
        : storeCommit({ root, store, commit, rules, earlier, working: workingTree.listed });
    const contents = toContentMap(files);
    // Reading the whole tree out of git would copy it.
    const read = (path: string): string => {
      const content = contents.get(path);
      const isOnDisk = content === workingTree.listed.get(path) && content && store.pinned.has(toHash(content));
      if (!isOnDisk) return readText(store, content);
      return ignoring([...GONE, "EISDIR"], () => readFileSync(toSystemPath(root, path), "utf8")) ?? "";
    };
    const { guards, work } = classifyByUse([...contents.keys()], read);
    const notes = {
      checks: {},
      found: [...new Set([...found, ...findSetupFiles(store, contents, spec), ...guards])],
      work,
      doctested: findDoctestSettings(store, files),
      ignored: workingTree.ignored.map(({ path }) => path),
    };
    store.copyPinned(notes.found.flatMap((path) => contents.get(path) ?? []).map(toHash));
    return { files: store.putManifest(files), notes: putNotes(store, notes) };
  });
}

/** A verdict needs the guards, so they are copied whatever git has. */
function storeWorkingFiles(store: BlobStore, root: string, files: ManifestEntry[], rules: GuardRules): ManifestEntry[] {
  return storeFiles(store, root, files, (path) => rules.classifyFile(path) !== undefined);
}

function listIgnoredGuards(workingTree: WorkingTree, rules: GuardRules): ManifestEntry[] {
  return workingTree.listIgnoredGuards(rules).flatMap((path) => {
    const content = workingTree.findContent(path);
    return content ? { path, content } : [];
  });
}

export function summariseGuards(request: {
  contents: string;
  spec: GuardSpec;
  baselines: TestBaseline[];
}): GuardSummary {
  const store = new BlobStore(request.contents);
  const [guards, tests] = [new Set<string>(), new Set<string>()];
  for (const baseline of request.baselines) {
    const { checks, ...notes } = readNotes(store, baseline);
    const rules = new GuardRules(request.spec, notes);
    for (const { path, content } of store.readManifest(baseline.files)) {
      const kind = rules.classifyFile(path);
      if (kind === "inline" ? countInlineTests(path, readText(store, content)) > 0 : kind) guards.add(toText(path));
    }
    for (const { file, name, status } of Object.values(checks).flatMap((check) => check.tests))
      if (status !== "skipped") tests.add(`${file} ${name}`);
  }
  // The least obvious first, since the list is cut.
  const paths = [...guards].sort((a, b) => a.split("/").length - b.split("/").length);
  return { paths: capped(paths), count: paths.length, tests: tests.size };
}

/**
 * Returns a line for each guard that was added, changed or removed. It skips a lost baseline, which an amendment must
 * get past.
 */
export function compareBaselines(request: {
  contents: string;
  spec: GuardSpec;
  before: TestBaseline[];
  after: TestBaseline[];
}): string[] {
  const { spec } = request;
  const store = new BlobStore(request.contents);
  const [before = [], after = []] = [request.before, request.after].map((baselines) =>
    baselines.filter(({ files }) => store.find(files)).map(({ files }) => toContentMap(store.readManifest(files))),
  );
  const [amended] = request.after;
  if (before.length === 0 || !amended) return [];
  const rules = new GuardRules(spec, readNotes(store, amended));
  const listForms = (trees: Map<string, ContentRef>[], path: string): ContentRef[] =>
    trees.flatMap((tree) => tree.get(path) ?? []);
  const paths = new Set(
    [...before, ...after].flatMap((tree) => [...tree.keys()].filter((path) => rules.classifyFile(path))),
  );
  return [...paths].sort().flatMap((path) => {
    const [had, has] = [listForms(before, path), listForms(after, path)];
    const lost = had.length === 0 ? [undefined] : had.filter((form) => !has.includes(form));
    if (!lost.some((form) => hasGuardChanged(store, rules, spec, path, form, has[0]))) return [];
    return `guard ${toText(path)} ${had.length === 0 ? "was added" : has.length > 0 ? "changed" : "was removed"}`;
  });
}

/** Whether the guard differs between two contents. Of a file that is partly the work, only the guard in it counts. */
export function hasGuardChanged(
  store: BlobStore,
  rules: GuardRules,
  { commands }: GuardSpec,
  path: string,
  before: ContentRef | undefined,
  after: ContentRef | undefined,
): boolean {
  const kind = before === after ? undefined : rules.classifyFile(path);
  if (kind !== "manifest" && kind !== "inline") return kind !== undefined;
  const texts = { sealed: readText(store, before), current: readText(store, after) };
  return withSealedRunnerConfig({ path, ...texts, commands: Object.values(commands) }) !== texts.current;
}

/** Puts an earlier tree's guards back into the baseline, and leaves out new files that a runner loads by itself. */
export function carryOverGuards(request: {
  contents: string;
  spec: GuardSpec;
  baseline: TestBaseline;
  earlier: string;
}): {
  baseline: TestBaseline;
  changed: string[];
} {
  const { baseline, spec } = request;
  const store = new BlobStore(request.contents);
  if (!store.find(request.earlier)) return { baseline, changed: [] };
  const [before, after] = [store.readManifest(request.earlier), store.readManifest(baseline.files)];
  const [had, files] = [toContentMap(before), toContentMap(after)];
  const rules = new GuardRules(spec, readNotes(store, baseline));
  const changed = listDifferingPaths(before, after).filter((path) =>
    had.has(path)
      ? hasGuardChanged(store, rules, spec, path, had.get(path), files.get(path))
      : ["hook", "settings"].includes(rules.classifyFile(path) ?? ""),
  );
  const kept = [
    ...after.filter(({ path }) => !changed.includes(path)),
    ...before.filter(({ path }) => changed.includes(path)),
  ];
  return { baseline: { ...baseline, files: store.putManifest(kept) }, changed: changed.map(toText) };
}

/** Finds the files that the runner's settings, or its command, tell it to load. They have no fixed name. */
function findSetupFiles(store: BlobStore, contents: Map<string, ContentRef>, { commands }: GuardSpec): string[] {
  const scripts = parseScripts(readText(store, contents.get("package.json")));
  const preloads = Object.values(commands).flatMap((argv) => [...followCommand(argv, scripts).preloads]);
  const settings = [...contents.keys()].filter(
    (path) => /(^|\/)(package\.json|(jest|vite)[^/]*)$/.test(path) && classifyByConvention(path),
  );
  const loaded = settings.flatMap((path) =>
    [...readText(store, contents.get(path)).matchAll(LOADING_SETTING)]
      .flatMap((setting) => setting[3]?.replaceAll("<rootDir>", ".").match(/[\w@./-]+/g) ?? [])
      .map((name) => posix.join(toParentFolder(path), name)),
  );
  return [...preloads, ...loaded]
    .flatMap((path) => ["", ".js", ".ts"].map((ending) => toByteString(path) + ending))
    .filter((path) => contents.has(path));
}

/** Finds the guards that have Python's doctests run. There may be none to run yet, so no test report can tell. */
function findDoctestSettings(store: BlobStore, files: ManifestEntry[]): string[] {
  const mayRunThem = (path: string): boolean =>
    /\.(py|ini|cfg|toml|sh)$|makefile$/i.test(path) && classifyByConvention(path) !== undefined;
  return files
    .filter(({ path, content }) => mayRunThem(path) && /doctest|\bsybil\b/.test(readText(store, content)))
    .map(({ path }) => path);
}

/** Returns the guards that a baseline found, or undefined if its notes were lost, which an amendment must get past. */
function readFoundGuards(store: BlobStore, baseline: TestBaseline): string[] | undefined {
  return store.find(baseline.notes) && readNotes(store, baseline).found;
}

function readText(store: BlobStore, content: ContentRef | undefined): string {
  return (content && store.find(toHash(content))?.toString()) ?? "";
}

declare module "../../base/workers/workers" {
  interface Tasks {
    carryOverGuards: typeof carryOverGuards;
    compareBaselines: typeof compareBaselines;
    summariseGuards: typeof summariseGuards;
    storeTree: typeof storeTree;
  }
}
