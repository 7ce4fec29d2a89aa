// Runs in the files worker. Compares the working tree with the test baselines.

import { readFileSync } from "node:fs";
import { ignoring } from "../../../shared/errors";
import { BlobStore } from "../../storage/workspace/blob-store";
import { type ContentRef, toContentRef, toHash } from "../../storage/workspace/content-ref";
import { type ScanPlace, withScanErrorsExplained } from "../../storage/workspace/fingerprint";
import { toContentMap } from "../../storage/workspace/manifests";
import { toByteString, toSystemPath } from "../../storage/workspace/names";
import { toParentFolder } from "../../storage/workspace/tree";
import { AddedFiles } from "./added-files";
import { type BaselineNotes, readNotes, type TestBaseline } from "./baseline";
import { countAssertions, type GuardKind, isCode, isWeaklyNamed } from "./conventions";
import { findStrays, type Stray } from "./doctests";
import { findMoves, type Move, toMovedPath } from "./moves";
import { createImportMatcher } from "./references";
import { GuardRules, type GuardSpec } from "./rules";
import { countInlineTests, withSealedRunnerConfig } from "./runner-config";
import { followCommand, parseScripts, type Reach } from "./scripts";
import { secureSealedFiles } from "./secure-sealed";
import { WorkingTree } from "./working-tree";

const MAX_HIDDEN_FILES = 2000;
/** Stands for a folder whose files are not looked at. */
const SOME_FOLDER = toContentRef("exists", "");

/** A file that is not as it was sealed. A null content is no file. */
export interface Difference {
  path: string;
  sealed: ContentRef | null;
  current: ContentRef | null;
  /** Undefined for the work, and for a manifest whose runner configuration is as it was. */
  kind: GuardKind | undefined;
  /** What a replay has in its place. */
  replayed: ContentRef | null;
  /** For a test file that was edited. */
  hasMoreAssertions?: boolean;
}

/** How a check is to be replayed. */
export interface CheckNature extends Pick<Reach, "hasLinter" | "isInspection"> {
  /** The tests that it names are all new. */
  namesOnlyNewTests: boolean;
}

export interface BaselineDiff {
  differences: Difference[];
  /** The differences name each file by its new folder. */
  moves: Move[];
  hasTests: boolean;
  /** The paths that the checks name. */
  named: string[];
  checks: Record<string, CheckNature>;
  notes: Pick<BaselineNotes, "checks" | "isNamed">;
}

export interface WorkingTreeDiff {
  baselines: BaselineDiff[];
  /** Ignored files that the proof rests on all the same. */
  hidden: string[];
  /** The files, and whole folders, that git ignores. */
  ignored: string[];
}

export interface BaselineDiffRequest extends ScanPlace {
  baselines: { baseline: TestBaseline; spec: GuardSpec }[];
  fingerprint?: string | undefined;
}

/** Compares the working tree with each baseline, and says what a replay has in place of each file that differs. */
export function diffAgainstBaselines({ baselines, fingerprint, ...place }: BaselineDiffRequest): WorkingTreeDiff {
  return withScanErrorsExplained(() => {
    const workingTree = new WorkingTree(place, fingerprint);
    const hidden = new Set<string>();
    const differs = baselines.map(({ baseline, spec }) => new BaselineDiffer(place, workingTree, spec, baseline));
    const harmless = new Set(
      differs.flatMap((each) => each.harmless.map(({ path, content }) => (content ?? "") + path)),
    );
    const isHarmless = ({ path, sealed, current }: Difference): boolean =>
      current !== null && (harmless.has(current + path) || (sealed === null && harmless.has(path)));
    const diffs = differs
      .map((differ) => differ.diff(hidden))
      .map(({ differences, ...rest }) => ({
        ...rest,
        differences: differences.map((each) => (isHarmless(each) ? { ...each, replayed: each.current } : each)),
      }));
    return {
      baselines: diffs,
      hidden: [...hidden].slice(0, MAX_HIDDEN_FILES),
      ignored: workingTree.ignored.map(({ path }) => path),
    };
  });
}

class BaselineDiffer {
  readonly harmless: NonNullable<BaselineNotes["harmless"]>;
  private readonly notes: BaselineDiff["notes"];
  private readonly store: BlobStore;
  private readonly sealed: Map<string, ContentRef>;
  private readonly rules: GuardRules;
  private readonly moves: Move[];
  private readonly ignoredThen: Set<string>;
  private readonly hasNamedTests: boolean;
  private readonly reaches: [id: string, reach: Reach][];

  constructor(
    private readonly place: ScanPlace,
    private readonly workingTree: WorkingTree,
    private readonly spec: GuardSpec,
    baseline: TestBaseline,
  ) {
    this.store = new BlobStore(place.files.contents);
    const { ignored, checks, harmless = [], ...notes } = readNotes(this.store, baseline);
    this.harmless = harmless;
    this.notes = { checks, isNamed: notes.isNamed ?? false };
    this.rules = new GuardRules(spec, notes);
    const files = this.store.readManifest(baseline.files);
    const asSealed = toContentMap(files);
    secureSealedFiles(this.store, place.root, { files, found: notes.found }, workingTree.listed);
    this.moves = findMoves(asSealed, workingTree.listed, this.rules);
    const toMoved = (path: string): string => toMovedPath(path, this.moves);
    this.sealed =
      this.moves.length > 0 ? new Map(files.map(({ path, content }) => [toMoved(path), content])) : asSealed;
    this.ignoredThen = new Set(ignored.map(toMoved));
    this.hasNamedTests = Object.values(checks).some(({ tests }) => tests.length > 0);
    const manifest = this.sealed.get("package.json");
    const scripts = parseScripts(manifest && this.store.find(toHash(manifest))?.toString());
    this.reaches = Object.entries(spec.commands).map(([id, argv]) => [id, followCommand(argv, scripts)]);
  }

  /** Returns the differences from the baseline. Adds to `hidden` each ignored file that the result rests on. */
  diff(hidden: Set<string>): BaselineDiff {
    const { sealed, workingTree, rules } = this;
    const isNewlyIgnored = (path: string): boolean =>
      path === "" || (!this.ignoredThen.has(path) && isNewlyIgnored(toParentFolder(path)));
    const unlisted = [
      ...workingTree.listIgnoredGuards(rules),
      ...[...sealed.keys()].filter((path) => !workingTree.listed.has(path)),
      ...workingTree.ignoredFiles.filter((path) => isCode(path) && isNewlyIgnored(path)).slice(0, MAX_HIDDEN_FILES),
    ];
    const differing: [path: string, content: ContentRef | null][] = [];
    for (const [path, content] of workingTree.listed) if (content !== sealed.get(path)) differing.push([path, content]);
    for (const path of new Set(unlisted)) {
      const content = workingTree.findContent(path);
      if (content) hidden.add(path);
      if (content !== sealed.get(path)) differing.push([path, content ?? null]);
    }
    const added = differing.map(([path]) => path).filter((path) => !sealed.has(path));
    const named = new Set(this.reaches.flatMap(([, { paths }]) => [...paths].map(toByteString)));
    const addedFiles = new AddedFiles(rules, added.length > 0 ? [...sealed.keys()] : [], added, named);
    const newWork = this.findWorkAmong(
      added,
      differing.map(([path]) => path),
    );
    const strays = findStrays(
      differing
        .filter(([path]) => rules.classifyFile(path) === "inline")
        .map(([path]) => ({ path, sealed: this.readSealedText(sealed.get(path), path), current: this.readText(path) })),
    );
    const differences = differing.map(([path, content]) =>
      newWork.has(path)
        ? { path, sealed: null, current: content, kind: undefined, replayed: content }
        : this.describeDifference(path, content, addedFiles, strays),
    );
    return {
      differences: [...differences, ...this.findNewPackageFolders()],
      moves: this.moves,
      notes: this.notes,
      named: [...named],
      hasTests:
        this.hasNamedTests ||
        this.hasTestFiles() ||
        differences.some(({ kind, replayed, current }) => kind === "inline" && replayed !== current),
      checks: Object.fromEntries(this.reaches.map(([id, reach]) => [id, this.classifyCheck(reach, added)])),
    };
  }

  /** Finds the new files that are named like guards, and that the changed work imports. */
  private findWorkAmong(added: string[], changed: string[]): Set<string> {
    const lookalikes = added.filter((path) => isCode(path) && isWeaklyNamed(path) && !this.rules.isDeclared(path));
    if (lookalikes.length === 0) return new Set();
    const work = changed.filter((path) => isCode(path) && this.rules.isWork(path));
    return new Set(lookalikes.filter(createImportMatcher(work, (path) => this.readText(path))));
  }

  private readText(path: string): string {
    return (
      ignoring(["ENOENT", "EISDIR", "ENOTDIR"], () => readFileSync(toSystemPath(this.place.root, path), "utf8")) ?? ""
    );
  }

  private readSealedText(content: ContentRef | undefined, path: string): string {
    return content ? this.store.read(toHash(content), path).toString() : "";
  }

  private describeDifference(
    path: string,
    current: ContentRef | null,
    addedFiles: AddedFiles,
    strays: Map<string, Stray>,
  ): Difference {
    const sealed = this.sealed.get(path) ?? null;
    const kind = sealed ? this.rules.classifyFile(path) : addedFiles.classifyFile(path);
    const asWork = { path, sealed, current, kind: undefined, replayed: current };
    if (kind === undefined) return asWork;
    if (kind === "test" && sealed && current) {
      const [before, now] = [this.store.find(toHash(sealed))?.toString() ?? "", this.readText(path)].map(
        countAssertions,
      );
      return { ...asWork, kind, replayed: sealed, hasMoreAssertions: (now ?? 0) > (before ?? 0) };
    }
    if (kind !== "manifest" && kind !== "inline")
      return { ...asWork, kind, replayed: sealed ?? (addedFiles.isLeftOut(path, kind) ? null : current) };
    if (!sealed && addedFiles.isInNewPackage(path)) return asWork;

    // A Rust module is the same one in `name.rs` and in `name/mod.rs`.
    const twin = path.endsWith("/mod.rs") ? `${toParentFolder(path)}.rs` : path.replace(/\.rs$/, "/mod.rs");
    const before =
      sealed ?? (kind === "inline" && !this.workingTree.listed.has(twin) ? this.sealed.get(twin) : undefined);
    const texts = { sealed: this.readSealedText(before, path), current: this.readText(path) };
    const rootScripts = this.reaches.flatMap(([, { scripts }]) => [...scripts].map((name) => ["npm", "run", name]));
    const merged = withSealedRunnerConfig({
      path,
      ...texts,
      strays,
      commands: [...Object.values(this.spec.commands), ...rootScripts],
    });
    if (merged === texts.current) {
      const hasNewTests =
        kind === "inline" && countInlineTests(path, texts.current) > countInlineTests(path, texts.sealed);
      return hasNewTests ? { ...asWork, kind } : asWork;
    }
    // Test modules mean nothing without the code that they were in.
    const replayed = current ? toContentRef("file", this.store.put(merged)) : isCode(path) ? null : sealed;
    // A replay excuses the failures in a new file, so a new file that sealed tests have moved to counts as sealed
    // empty.
    const isHeir = kind === "inline" && !sealed;
    return { ...asWork, kind, replayed, ...(isHeir && { sealed: toContentRef("file", this.store.put("")) }) };
  }

  /** Finds each new node_modules beside the tests, in which Node would look before it looks in the real one. */
  private findNewPackageFolders(): Difference[] {
    const isStray = (path: string): boolean =>
      path.endsWith("/node_modules") &&
      !this.ignoredThen.has(path) &&
      !this.workingTree.listed.has(`${toParentFolder(path)}/package.json`) &&
      !this.rules.isExempt(path);
    const strays = this.workingTree.ignored.filter(({ path }) => isStray(path));
    return strays.map(({ path }) => ({ path, sealed: null, current: SOME_FOLDER, kind: "hook", replayed: null }));
  }

  private hasTestFiles(): boolean {
    for (const path of this.sealed.keys()) {
      const kind = this.rules.classifyFile(path);
      if (kind === "test" || (kind === "support" && !/(^|\/)\.(git)?keep$/.test(path))) return true;
    }
    return false;
  }

  private classifyCheck({ hasLinter, isInspection, paths }: Reach, added: string[]): CheckNature {
    const tests = [...paths].map(toByteString).filter((path) => !this.rules.isWork(path));
    const namesOnlyNewTests =
      tests.some((path) => added.includes(path)) && !tests.some((path) => this.sealed.has(path));
    return { hasLinter, isInspection, namesOnlyNewTests };
  }
}

declare module "../../base/workers/workers" {
  interface Tasks {
    diffAgainstBaselines: typeof diffAgainstBaselines;
  }
}
