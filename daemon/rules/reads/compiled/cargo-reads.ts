// What each crate of one `cargo test` can have read. Nothing logs what a Rust test opens, so whole folders count.
import { dirname, join } from "node:path";
import { isInside } from "../../../../shared/location/root";
import { memoize } from "../../../base/support/memoize";
import type { ReadEntry } from "../../test-reports/protocol";
import { type TestReport, toCrateUnit, toUnit } from "../../test-reports/report";
import {
  CARGO_SETTINGS,
  type CargoMetadata,
  type CargoPackage,
  createDepInfoReader,
  listNeededFolders,
  parseCargoGraph,
} from "./cargo-graph";
import type { RunnerStart } from "./runner-start";
import type { Survey } from "./survey";
import { listFoldersUpTo, UnitReads } from "./unit-reads";

const WORKSPACE_FILES = ["Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml", ...CARGO_SETTINGS];
/** Without one of these words, and without another's code, a program has no way to a file. */
const OPENING = /\b(fs|process|extern|asm|Path|PathBuf|path::|current_dir|current_exe|temp_dir)\b/;
const STARTING = /\bprocess::(\{[^}]*)?(Command|\*|self)|CARGO_BIN_EXE|\b(execv\w*|posix_spawnp?|popen)\(/;
const STARTING_CRATES = /^(assert_cmd|duct|xshell|trycmd|snapbox|escargot|subprocess|rexpect|cmd_lib|insta-cmd)$/;
const FINDS_OWN_FOLDER = /CARGO_MANIFEST_DIR|\b(current_dir|current_exe|canonicalize|file!)/;
const CLIMBING = /\.(parent|ancestors|pop)\(\)/;
/** Of all the crates of one package. */
const MAX_ENTRIES = 200_000;

interface Workspace {
  root: string;
  graph: Map<string, CargoPackage>;
  /** The folders that a walk of another folder leaves out: those of the packages, and Cargo's output. */
  borders: Set<string>;
  output: string[];
  listCompiled: (folder: string) => string[];
}

export function listCargoEntries(start: RunnerStart, survey: Survey, report: TestReport | undefined): ReadEntry[] {
  const metadata: CargoMetadata = JSON.parse(start.graph);
  const graph = parseCargoGraph(metadata, survey);
  const output = [metadata.target_directory, metadata.build_directory ?? metadata.target_directory];
  const readDepInfo = createDepInfoReader(metadata, survey);
  const listCompiled = memoize((folder: string) =>
    (graph.get(folder)?.targets ?? [])
      .flatMap(({ name, src_path }) => {
        // Crates of several packages may share a name.
        const files = readDepInfo(name.replaceAll("-", "_"));
        return [src_path, ...(files.includes(src_path) ? files : [])];
      })
      .filter((path) => !output.some((each) => isInside(each, path))),
  );
  const borders = new Set([...graph.keys(), ...output]);
  const workspace = { root: metadata.workspace_root, graph, borders, output, listCompiled };
  // After a failure, only a crate's own results show that Cargo has run it, and how that went.
  const judged = new Set(start.goesOn && report?.broken.length === 0 ? report.tests.map(toUnit) : []);
  return [...graph].flatMap(([folder, { targets }]) => {
    const wanted = targets.filter(
      ({ name, kind }) => !kind.includes("custom-build") && !start.leftOut.includes(toCrateUnit(name)),
    );
    const shared = wanted.length > 0 ? listPackageReads(folder, workspace, survey) : [];
    const isAlwaysRun = shared.some(([access]) => access === "start") || shared.length * wanted.length > MAX_ENTRIES;
    return wanted.flatMap(({ name, kind: [kind = ""] }, index) => {
      const reads = new UnitReads(survey, toCrateUnit(name));
      if (isAlwaysRun) reads.addEverything("(as its package does)");
      // Then only a proof needs the paths, and once is enough.
      for (const [access, path] of isAlwaysRun && index > 0 ? [] : shared)
        if (access !== "test") reads.add(access, path);
      // A new target of this name in another package would be left out with this one.
      for (const other of isAlwaysRun ? [] : graph.keys()) {
        const path = `${other}/${kind === "bin" ? "src/bin" : "tests"}/${name}`;
        reads.add("seek", `${path}.rs`);
        reads.add("seek", path);
      }
      if (!start.hasPassed && !judged.has(toCrateUnit(name))) reads.addEverything("(it did not pass)");
      return reads.list();
    });
  });
}

function listPackageReads(folder: string, workspace: Workspace, survey: Survey): ReadEntry[] {
  const { root, graph, borders, output, listCompiled } = workspace;
  const reads = new UnitReads(survey, folder);
  const needed = listNeededFolders(graph, folder);
  for (const each of needed) {
    reads.addTree(each, borders);
    for (const path of listCompiled(each)) reads.addTree(path);
  }
  // The tests of a dependency are not built into this package's.
  const findOwner = memoize(
    (path: string): string => listFoldersUpTo("/", dirname(path)).find((up) => graph.has(up)) ?? folder,
  );
  const isOthersTest = (path: string): boolean =>
    findOwner(path) !== folder && /^\/(tests|benches|examples)\//.test(path.slice(findOwner(path).length));
  const compiled = new Set(needed.flatMap(listCompiled));
  const sources = reads
    .list()
    .flatMap(([access, path]) => (access === "read" && (path.endsWith(".rs") || compiled.has(path)) ? path : []))
    .filter((path) => !isOthersTest(path));
  const foreign = [
    ...needed.flatMap((each) => graph.get(each)?.foreign ?? []),
    ...(graph.get(folder)?.testsForeign ?? []),
  ];
  const has = (pattern: RegExp): boolean => sources.some((source) => survey.matches(pattern, source));
  const canOpen = foreign.length > 0 || has(OPENING);
  if (has(STARTING) || foreign.some((name) => STARTING_CRATES.test(name))) reads.addEverything("std::process");
  for (const source of sources)
    for (const each of new Set([dirname(source), findOwner(source), folder])) reads.addNamedPaths(source, each, false);
  if (canOpen) for (const each of [root, survey.root]) reads.addTree(each, borders);
  if (has(FINDS_OWN_FOLDER) && has(CLIMBING))
    for (const each of [root, survey.root]) reads.addTree(each, new Set(output));
  for (const above of listFoldersUpTo(survey.top, root))
    for (const name of WORKSPACE_FILES) reads.addTree(join(above, name));
  // Features are unified over the whole workspace.
  for (const each of graph.keys()) reads.addTree(join(each, "Cargo.toml"));
  return reads.list();
}
