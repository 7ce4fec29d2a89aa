// Runs in the files worker. The files that decide what the setup command does. Their paths are byte strings, from the
// checkout's top, since a package manager also reads the manifests above the folder that it starts in.
import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { readIfPresent } from "../../base/support/files";
import { parseScripts } from "../../rules/guards/scripts";
import { pinScripts } from "../../state/context/pin-scripts";
import type { SealedSetup } from "../../state/context/setup-facts";
import { resolveCommit, runGit } from "../../storage/workspace/git";
import { computeGitIds, listTree } from "../../storage/workspace/git-objects";
import { GONE, toByteString, toSystemPath, toText } from "../../storage/workspace/names";
import { isManifest } from "../../storage/workspace/package-managers";

const INSTALLED = ["node_modules", ".venv", "venv", ".tox", "/vendor", "/deps", "/target"];
const RUN_BY_AN_INSTALL = [
  "preinstall",
  "install",
  "postinstall",
  "prepublish",
  "preprepare",
  "prepare",
  "postprepare",
];

/** Git's id of each file, by its path. */
export type Versions = Map<string, string>;

export interface Reference {
  versions: Versions;
  /** The files for which it does not count. */
  except?: string[];
}

interface Place {
  root: string;
  argv: string[];
  env: Record<string, string>;
}

export function captureManifests(place: Place): Pick<SealedSetup, "commit" | "uncommitted"> {
  const { top, isWatched, working } = readWorking(place);
  const commit = resolveCommit(top, "HEAD");
  const committed = readCommitted(top, commit, isWatched);
  return { commit, uncommitted: Object.fromEntries([...working].filter(([path, id]) => committed.get(path) !== id)) };
}

/** Lists, as text, those that are neither as sealed nor as upstream has them. `held` is what agents have put there. */
export function listUntrustedManifests(
  request: Place & { sealed: SealedSetup; upstream: string[]; held: string[] },
): string[] {
  const { root, sealed, upstream, held } = request;
  const { top, isWatched, working } = readWorking(request);
  const committed = readCommitted(top, sealed.commit, isWatched);
  const except = held.map((path) => join(toByteString(relative(top, root)), path));
  const references: Reference[] = [
    { versions: committed },
    { versions: new Map([...committed, ...Object.entries(sealed.uncommitted)]) },
    ...upstream.map((commit) => ({ versions: readCommitted(top, commit, isWatched), except })),
  ];
  return listUnmatched(working, references).map(toText);
}

/** Lists the files that no reference has as they are. To lack a file is a form of it too. */
export function listUnmatched(working: Versions, references: Reference[]): string[] {
  const paths = new Set([working, ...references.map(({ versions }) => versions)].flatMap((each) => [...each.keys()]));
  const isMatched = (path: string): boolean =>
    references.some(({ versions, except }) => versions.get(path) === working.get(path) && !except?.includes(path));
  return [...paths].filter((path) => !isMatched(path)).sort();
}

/** Ignored files count too: an .npmrc often is one. */
function readWorking(place: Place): { top: string; isWatched(path: string): boolean; working: Versions } {
  const top = findCheckoutTop(place.root) ?? place.root;
  const scripts = listScripts(place).map((path) => toByteString(relative(top, resolve(place.root, path))));
  const isWatched = (path: string): boolean => isManifest(path) || scripts.includes(path);
  const { stdout } = runGit(
    top,
    "ls-files",
    "-z",
    "--cached",
    "--others",
    ...INSTALLED.map((name) => `--exclude=${name}`),
  );
  const isThere = (path: string): boolean => ignoring(GONE, () => statSync(toSystemPath(top, path)).isFile()) ?? false;
  const paths = [...new Set([...stdout.toString("latin1").split("\0"), ...scripts])].filter(isWatched).filter(isThere);
  const ids = computeGitIds(top, paths);
  return { top, isWatched, working: new Map(paths.map((path, at) => [path, ids[at] ?? ""])) };
}

/** Lists the files that the command names, and those that the project's own install scripts do. */
function listScripts({ root, argv, env }: Place): string[] {
  const scripts = parseScripts(ignoring(["EISDIR"], () => readIfPresent(join(root, "package.json"))));
  const lines = [...RUN_BY_AN_INSTALL, ...argv].flatMap((name) =>
    Object.hasOwn(scripts, name) ? (scripts[name] ?? []) : [],
  );
  return [argv, ...lines].flatMap((command) => pinScripts(command, root, env)).map(({ path }) => path);
}

/** A commit that git has dropped since has no files. */
function readCommitted(top: string, commit: string | null, isWatched: (path: string) => boolean): Versions {
  const entries = commit !== null && resolveCommit(top, commit) ? listTree(top, commit) : [];
  return new Map(entries.filter(({ path }) => isWatched(path)).map(({ path, id }) => [path, id]));
}

declare module "../../base/workers/workers" {
  interface Tasks {
    captureManifests: typeof captureManifests;
    listUntrustedManifests: typeof listUntrustedManifests;
  }
}
