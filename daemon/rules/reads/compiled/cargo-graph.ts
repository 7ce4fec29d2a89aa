// The packages of a Cargo workspace, from `cargo metadata --no-deps`, and those outside it that they name by a path.
import { dirname, join, resolve } from "node:path";
import type { Survey } from "./survey";
import { listFoldersUpTo } from "./unit-reads";

export interface CargoMetadata {
  workspace_root: string;
  target_directory: string;
  build_directory?: string;
  packages: {
    manifest_path: string;
    dependencies: { name: string; kind: "dev" | "build" | null; path?: string }[];
    targets: { name: string; kind: string[]; src_path: string }[];
  }[];
}

export interface CargoPackage {
  /** By folder. */
  needs: string[];
  testsNeed: string[];
  /** The names of its dependencies from a registry or from git, and of those that only its tests have. */
  foreign: string[];
  testsForeign: string[];
  targets: CargoMetadata["packages"][number]["targets"];
}

const PATH_SETTING = /\b(?:path|directory)\s*=\s*["']([^"'\n]+)["']/g;
const PATCHES = /^\s*\[(?:patch|replace)\b[\s\S]*?(?=^\s*\[(?!patch|replace)|(?![\s\S]))/gm;
export const CARGO_SETTINGS = [".cargo/config.toml", ".cargo/config"];

/** Returns the packages by folder. A package that replaces another counts as a dependency of all. */
export function parseCargoGraph(metadata: CargoMetadata, survey: Survey): Map<string, CargoPackage> {
  const { readText, readStats, top } = survey;
  const root = metadata.workspace_root;
  const listFolders = (text: string, folder: string): string[] =>
    [...text.matchAll(PATH_SETTING)]
      .map(([, path = ""]) => resolve(folder, path))
      .filter((path) => readStats(path)?.isDirectory());
  const patches = [
    ...listFolders(readText(join(root, "Cargo.toml")).match(PATCHES)?.join("\n") ?? "", root),
    ...listFoldersUpTo(top, root).flatMap((folder) =>
      CARGO_SETTINGS.flatMap((name) => listFolders(readText(join(folder, name)), folder)),
    ),
  ];
  const graph = new Map<string, CargoPackage>();
  for (const { manifest_path, dependencies, targets } of metadata.packages) {
    const [own, ofTests] = [false, true].map((isDev) => dependencies.filter(({ kind }) => (kind === "dev") === isDev));
    const listPaths = (list = dependencies): string[] => list.flatMap(({ path }) => path ?? []);
    const listForeign = (list = dependencies): string[] => list.flatMap(({ path, name }) => (path ? [] : name));
    graph.set(dirname(manifest_path), {
      needs: [...listPaths(own), ...patches],
      testsNeed: listPaths(ofTests),
      foreign: listForeign(own),
      testsForeign: listForeign(ofTests),
      targets,
    });
  }
  for (const { needs, testsNeed } of graph.values()) {
    for (const folder of [...needs, ...testsNeed].filter((each) => !graph.has(each))) {
      const manifest = readText(join(folder, "Cargo.toml"));
      // It may take its dependencies from a workspace of its own.
      const homes = /\bworkspace\s*=/.test(manifest) ? listFoldersUpTo("/", folder) : [folder];
      const named = homes.flatMap((home) => listFolders(readText(join(home, "Cargo.toml")), home));
      const foreign = /dependencies/.test(manifest) ? (manifest.match(/^[\w-]+(?=\s*[=.])/gm) ?? []) : [];
      graph.set(folder, { needs: named, testsNeed: [], foreign, testsForeign: [], targets: [] });
    }
  }
  return graph;
}

/** Lists the folders of the packages that are built into a package's tests. */
export function listNeededFolders(graph: Map<string, CargoPackage>, folder: string): string[] {
  const folders = new Set([folder, ...(graph.get(folder)?.testsNeed ?? [])]);
  for (const each of folders) for (const needed of graph.get(each)?.needs ?? []) folders.add(needed);
  return [...folders];
}

/** Returns a function that lists the files which the compiler read for a crate, in any profile, by its dep-info. */
export function createDepInfoReader(metadata: CargoMetadata, survey: Survey): (crate: string) => string[] {
  const { listNames, readText } = survey;
  const listInner = (folder: string): string[] => [...listNames(folder)].map((name) => join(folder, name));
  const profiles = listInner(metadata.build_directory ?? metadata.target_directory);
  const files = [...profiles, ...profiles.flatMap(listInner)]
    .flatMap((folder) => listInner(join(folder, "deps")))
    .filter((path) => path.endsWith(".d"));
  return (crate) =>
    files
      .filter((path) => path.slice(0, path.lastIndexOf("-")).endsWith(`/${crate}`))
      // Each input has a rule of its own, with nothing after the colon.
      .flatMap((path) => readText(path).match(/^[^#\n].*(?=:$)/gm) ?? [])
      .map((name) => resolve(metadata.workspace_root, name.replaceAll("\\ ", " ")));
}
