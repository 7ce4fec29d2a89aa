// What each package of one `go test` can have read: by the package graph, by Go's own log, and by what its sources name.
import { dirname, join, resolve } from "node:path";
import { realPathOfFuture } from "../../../../shared/location/home";
import { isInside } from "../../../../shared/location/root";
import { memoize } from "../../../base/support/memoize";
import type { ReadEntry } from "../../test-reports/protocol";
import { toListing } from "../listings";
import { type GoPackage, isEditable, isVendored, listLinkedPackages, listSources, parseGoGraph } from "./go-graph";
import type { RunnerStart } from "./runner-start";
import type { Survey } from "./survey";
import { listFoldersUpTo, UnitReads } from "./unit-reads";

/** A new file with one of these endings joins its package, or breaks it. */
const ENDINGS = ".go .s .S .sx .c .cc .cpp .cxx .m .f .F .for .f90 .swig .swigcxx .syso".split(" ");
const MODULE_FILES = ["go.mod", "go.sum", "go.work", "go.work.sum", "vendor/modules.txt"];
const STARTING_PACKAGES = ["os/exec", "plugin"];
/** Calls that start a program, or that read without a line in the log. */
const UNLOGGED = /\bStartProcess\(|\b(syscall|unix)\.(ForkExec|Exec|Open|Openat|L?[sS]tat|Chdir)\(|\bos\.Readlink\(/;
/** Calls with which a program finds the folders above its package. */
const CLIMBING = /\b(Getwd|Chdir|runtime\.Caller|filepath\.Abs)\(|"go\.mod"/;
const OPENING = /"(os|io\/ioutil|path\/filepath|(text|html)\/template)"/;

export function listGoEntries(start: RunnerStart, survey: Survey): ReadEntry[] {
  const graph = parseGoGraph(start.graph);
  const units = [...graph.values()].filter(({ Match, ForTest }) => Match && !ForTest);
  const unitFolders = new Set(units.map(({ Dir }) => Dir));
  return units.flatMap((unit) => {
    const reads = new UnitReads(survey, unit.ImportPath);
    const linked = listLinkedPackages(graph, unit.ImportPath);
    const hasTests = graph.has(`${unit.ImportPath}.test`);
    for (const each of linked) {
      if (each.Error) reads.addEverything("(a package that does not load)");
      // A test file that does not parse breaks the package, which shows there if it is tested too.
      if (isEditable(each)) addBuildInputs(reads, each, each.Dir === unit.Dir || !unitFolders.has(each.Dir), survey);
    }
    const log = start.logs.get(realPathOfFuture(unit.Dir ?? "/"));
    if (hasTests && unit.Dir) {
      addUnloggedReads(reads, unit.Dir, linked, survey);
      if (log !== undefined) addLoggedReads(reads, unit.Dir, log, survey);
    }
    if (hasTests ? log === undefined : !start.hasPassed) reads.addEverything("(it did not pass)");
    return reads.list();
  });
}

function addBuildInputs(reads: UnitReads, each: GoPackage & { Dir: string }, hasTests: boolean, survey: Survey): void {
  const { Dir, Module } = each;
  for (const source of listSources(each, hasTests)) {
    reads.add("read", source);
    if (/\.[sSh]$/.test(source)) reads.addNamedPaths(source, Dir, false);
  }
  reads.add("list", toListing(Dir, ENDINGS));
  for (const name of each.EmbedFiles ?? []) reads.add("read", join(Dir, name));
  const ofTests = hasTests ? [...(each.TestEmbedPatterns ?? []), ...(each.XTestEmbedPatterns ?? [])] : [];
  for (const pattern of [...(each.EmbedPatterns ?? []), ...ofTests])
    reads.addPattern(Dir, pattern.replace(/^all:/, ""));
  const manifest = (Module?.Replace ?? Module)?.GoMod;
  if (manifest && !isVendored(each)) reads.add("read", manifest);
  if (!hasTests) return;
  reads.addTree(join(Dir, "default.pgo"));
  for (const folder of listFoldersUpTo(survey.top, Dir))
    for (const name of MODULE_FILES) reads.addTree(join(folder, name));
}

/** Go logs nothing before and after the tests themselves: in `init`, in a variable's value, and in `TestMain`. */
function addUnloggedReads(reads: UnitReads, folder: string, linked: GoPackage[], survey: Survey): void {
  reads.addTree(join(folder, "testdata"));
  for (const { ImportPath, Standard, CgoFiles, SwigFiles, SwigCXXFiles } of linked) {
    if (STARTING_PACKAGES.includes(ImportPath)) reads.addEverything(ImportPath);
    if (!Standard && (CgoFiles || SwigFiles || SwigCXXFiles)) reads.addEverything("cgo");
  }
  if (reads.hasEverything) return;
  const sources = linked
    .filter(isEditable)
    .flatMap((each) => (isVendored(each) ? [] : listSources(each, each.Dir === folder)));
  const climbing = new Set(sources.filter((source) => survey.matches(CLIMBING, source)).map(dirname));
  const opening = new Set(sources.filter((source) => survey.matches(OPENING, source)).map(dirname));
  const listAbove = memoize((each: string) => listFoldersUpTo(survey.root, each));
  for (const source of new Set(sources)) {
    const own = dirname(source);
    if (survey.matches(UNLOGGED, source)) reads.addEverything("(a call that Go does not log)");
    const mayClimb = climbing.has(own) || (climbing.size > 0 && (own === folder || opening.has(own)));
    const above = mayClimb ? [...listAbove(folder), ...listAbove(own)] : [];
    reads.addNamedPaths(source, folder, own === folder || survey.matches(OPENING, source));
    for (const each of new Set(above)) reads.addNamedPaths(source, each, survey.matches(CLIMBING, source));
  }
}

function addLoggedReads(reads: UnitReads, folder: string, log: string, { readStats, top }: Survey): void {
  // Tests that run at once share their working folder, and a binary may run several times, so every folder counts.
  const folders = new Set([folder]);
  for (const line of new Set(log.split("\n"))) {
    const [, verb, name = ""] = /^(open|stat|chdir) ([^\0]+)$/.exec(line) ?? [];
    if (verb === "chdir" && readStats(name)) folders.add(name);
    for (const path of verb ? new Set([...folders].map((each) => resolve(each, name))) : []) {
      const stats = readStats(path);
      if (stats?.isFile()) reads.add("read", path);
      else if (isInside(top, path)) reads.add(stats && verb === "open" ? "list" : "seek", path);
    }
  }
}
