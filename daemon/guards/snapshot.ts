// Runs in the files worker. Keeps a tree, so that it can be laid out again.
import { posix } from "node:path";
import type { GuardSummary } from "../../shared/protocol/results";
import { capped } from "../../shared/text";
import { ContentStore } from "../contents/store";
import { explainingScanErrors, type ScanPlace } from "../workspace/fingerprint";
import { contentByPath, differingPaths, type ManifestEntry } from "../workspace/manifests";
import { systemPath, toByteString, toText } from "../workspace/names";
import { folderOf } from "../workspace/tree";
import { keepCommit } from "./commit-snapshot";
import { kindByConvention } from "./conventions";
import { type Layer, putNotes, readNotes } from "./layer";
import { sortByUse } from "./references";
import { GuardRules, type GuardSpec } from "./rules";
import { reachOf, scriptsIn } from "./scripts";
import { countInlineTests, withSealedSteering } from "./steering";
import { Today } from "./today";

/** A runner's setting that names files, with its value. */
const LOADING_SETTING =
  /\b(setupFiles\w*|global(Setup|Teardown)|testEnvironment|testResultsProcessor|snapshotSerializers|preset)["']?\s*:\s*(\[[^\]]*|.*)/g;

export interface SnapshotRequest extends ScanPlace {
  spec: GuardSpec;
  /** Keeps this commit's tree in place of the working files. */
  commit?: string | undefined;
  /** The layer that this one takes over from. */
  earlier?: Layer | undefined;
}

export function takeSnapshot({ spec, commit, earlier, ...place }: SnapshotRequest): Layer {
  return explainingScanErrors(() => {
    const store = new ContentStore(place.files.contents);
    const today = new Today(place);
    const found = (earlier && commit === undefined && findNotes(store, earlier)) || [];
    const rules = new GuardRules(spec, { found, work: [] });
    const keep = (path: string): ManifestEntry[] => {
      const known = today.contentOf(path);
      return known ? [{ path, content: store.putFile(systemPath(place.root, path), known) ?? known }] : [];
    };
    const files =
      commit === undefined
        ? [...today.listed.keys(), ...today.ignoredGuards(rules)].flatMap(keep)
        : keepCommit({ root: place.root, store, commit, rules, earlier });
    const contents = contentByPath(files);
    const { guards, work } = sortByUse([...contents.keys()], (path) => textOf(store, contents.get(path)));
    const notes = {
      checks: {},
      found: [...new Set([...found, ...loadedBySettings(store, files, spec), ...guards])],
      work,
      ignored: today.ignored.map(({ path }) => path),
    };
    return { files: store.putManifest(files), notes: putNotes(store, notes) };
  });
}

/** The layer, with these files added as they are now. */
export function extendSnapshot({ layer, paths, ...place }: ScanPlace & { layer: Layer; paths: string[] }): Layer {
  const store = new ContentStore(place.files.contents);
  const added = paths.flatMap((path) => {
    const content = store.putFile(systemPath(place.root, path));
    return content ? { path, content } : [];
  });
  const kept = store.readManifest(layer.files).filter(({ path }) => !paths.includes(path));
  return { ...layer, files: store.putManifest([...kept, ...added]) };
}

export function summariseGuards(request: { contents: string; spec: GuardSpec; layer: Layer }): GuardSummary {
  const store = new ContentStore(request.contents);
  const { checks, ...notes } = readNotes(store, request.layer);
  const rules = new GuardRules(request.spec, notes);
  const files = store.readManifest(request.layer.files);
  const guards = files.filter(({ path, content }) => {
    const kind = rules.kindOf(path);
    return kind === "inline" ? countInlineTests(path, textOf(store, content)) > 0 : kind !== undefined;
  });
  const tests = Object.values(checks).flatMap((check) => check.tests.map(({ file, name }) => `${file} ${name}`));
  // The least obvious first, since the list is cut.
  const paths = guards.map(({ path }) => toText(path)).sort((a, b) => a.split("/").length - b.split("/").length);
  return { paths: capped(paths), count: paths.length, tests: new Set(tests).size };
}

/** A line for each guard that differs. An amendment is also the way past a layer that was lost. */
export function compareSnapshots(request: {
  contents: string;
  spec: GuardSpec;
  before: Layer;
  after: Layer;
}): string[] {
  const store = new ContentStore(request.contents);
  if (!store.find(request.before.files)) return [];
  const [before, after] = [store.readManifest(request.before.files), store.readManifest(request.after.files)];
  const [had, has] = [contentByPath(before), contentByPath(after)];
  const rules = new GuardRules(request.spec, readNotes(store, request.after));
  return differingPaths(before, after)
    .filter((path) => !rules.isWork(path))
    .map((path) => `guard ${toText(path)} ${!had.has(path) ? "was added" : has.has(path) ? "changed" : "was removed"}`);
}

/** The layer with an earlier tree's guards put back, and without new files that a runner would load by itself. */
export function carryOver(request: { contents: string; spec: GuardSpec; layer: Layer; earlier: string }): {
  layer: Layer;
  changed: string[];
} {
  const { layer, spec } = request;
  const store = new ContentStore(request.contents);
  if (!store.find(request.earlier)) return { layer, changed: [] };
  const [before, after] = [store.readManifest(request.earlier), store.readManifest(layer.files)];
  const [had, files] = [contentByPath(before), contentByPath(after)];
  const rules = new GuardRules(spec, readNotes(store, layer));
  const changed = differingPaths(before, after).filter((path) => {
    const kind = rules.kindOf(path);
    if (!had.has(path)) return kind === "hook" || kind === "settings";
    if (kind !== "manifest" && kind !== "inline") return kind !== undefined;
    const texts = { sealed: textOf(store, had.get(path)), today: textOf(store, files.get(path)) };
    return withSealedSteering({ path, ...texts, commands: Object.values(spec.commands) }) !== texts.today;
  });
  const kept = [
    ...after.filter(({ path }) => !changed.includes(path)),
    ...before.filter(({ path }) => changed.includes(path)),
  ];
  return { layer: { ...layer, files: store.putManifest(kept) }, changed: changed.map(toText) };
}

/** Setup files have no fixed name. They are whatever the runner's settings, or its command, tell it to load. */
function loadedBySettings(store: ContentStore, files: ManifestEntry[], { commands }: GuardSpec): string[] {
  const contents = contentByPath(files);
  const scripts = scriptsIn(textOf(store, contents.get("package.json")));
  const preloads = Object.values(commands).flatMap((argv) => [...reachOf(argv, scripts).preloads]);
  const settings = files.filter(
    ({ path }) => /(^|\/)(package\.json|(jest|vite)[^/]*)$/.test(path) && kindByConvention(path),
  );
  const loaded = settings.flatMap(({ path, content }) =>
    [...textOf(store, content).matchAll(LOADING_SETTING)]
      .flatMap((setting) => setting[3]?.replaceAll("<rootDir>", ".").match(/[\w@./-]+/g) ?? [])
      .map((name) => posix.join(folderOf(path), name)),
  );
  return [...preloads, ...loaded]
    .flatMap((path) => ["", ".js", ".ts"].map((ending) => toByteString(path) + ending))
    .filter((path) => contents.has(path));
}

/** An amendment is also the way past notes that were lost. */
function findNotes(store: ContentStore, layer: Layer): string[] | undefined {
  return store.find(layer.notes) && readNotes(store, layer).found;
}

function textOf(store: ContentStore, content: string | undefined): string {
  return (content && store.find(content.slice(1))?.toString()) ?? "";
}
