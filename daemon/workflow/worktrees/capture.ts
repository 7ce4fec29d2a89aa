// Makes a commit, on the workbench, of a checkout's files as they are now. Paths are byte strings from its top.
import { lstatSync } from "node:fs";
import ignore from "ignore";
import { ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { CONTROL_DIR } from "../../../shared/location/root";
import { runGitAsync } from "../../storage/workspace/git";
import { ALWAYS_IGNORED } from "../../storage/workspace/ignore-rules";
import { GONE, toSystemPath } from "../../storage/workspace/names";
import { readGitFile } from "../../storage/workspace/remote-refs";
import { dropDependencies } from "../../storage/workspace/tree";
import type { Checkout } from "./checkouts";
import { createGitError, type Workbench } from "./workbench";

const STATUS = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all".split(" ");
const JUNK = ignore({ allowRelativePaths: true }).add(ALWAYS_IGNORED);
/** How many fields come before the path, by the kind of line. */
const FIELDS: Record<string, number> = { "1": 8, u: 10, "?": 1 };

export interface Capture {
  checkout: Checkout;
  /** HEAD itself, if nothing is uncommitted. */
  commit: string;
  uncommitted: number;
  /** The files in which a merge or a rebase has left a conflict. */
  unresolved: string[];
  /** Uncommitted work that the commit lacks: files that are too large, and submodules with changes inside. */
  leftOut: string[];
}

export interface Uncommitted {
  path: string;
  kind: "staged" | "edited" | "untracked" | "unresolved";
  /** The mode and the id that the index has. */
  staged: string;
  hasChangesInside: boolean;
}

export async function captureFiles(bench: Workbench, checkout: Checkout): Promise<Capture> {
  const { top, gitFolder } = checkout;
  const status = await runGitAsync({ signal: bench.signal }, top, STATUS);
  if (status.status !== 0) throw createGitError(status);
  const { head, files } = parseStatus(status.stdout.toString("latin1"));
  const listPaths = (isWanted: (file: Uncommitted) => boolean): string[] =>
    files.filter(isWanted).map(({ path }) => path);
  const onDisk = listPaths(({ kind }) => kind !== "staged");
  const tooLarge = onDisk.filter((path) => measureFile(top, path) > LIMITS.keptFileBytes);
  const unresolved = listPaths(({ kind }) => kind === "unresolved");
  const leftOut = [...tooLarge, ...listPaths(({ hasChangesInside }) => hasChangesInside)];
  const found = { checkout, uncommitted: new Set(listPaths(() => true)).size, unresolved, leftOut };
  if (head && files.length === 0) return { ...found, commit: head };

  const place = { top, index: bench.createPath() };
  const update = async (lines: string[], ...args: string[]): Promise<unknown> =>
    lines.length > 0 && bench.read({ ...place, input: `${lines.join("\0")}\0` }, "update-index", "-z", ...args);
  await bench.read(place, "read-tree", "--no-recurse-submodules", head ?? "--empty");
  // From the index, since a sparse checkout may not have them on disk.
  const staged = files.flatMap(({ kind, staged, path }) => (kind === "staged" ? `${staged}\t${path}` : []));
  await update(staged, "--index-info");
  const edited = onDisk.filter((path) => !tooLarge.includes(path));
  await update(edited, "--add", "--remove", "--replace", "--stdin");
  // A merge that is resolved and not yet committed has settled its conflicts with the other side.
  const merged = unresolved.length > 0 ? [] : (readGitFile(gitFolder, "MERGE_HEAD").match(/^\w+$/gm) ?? []);
  return { ...found, commit: await bench.commit(await bench.read(place, "write-tree"), head ? [head, ...merged] : []) };
}

/** Reads `git status`, without what is nobody's work: nested checkouts, installed packages, caches and our own folder. */
export function parseStatus(output: string): { head: string | undefined; files: Uncommitted[] } {
  const lines = output.split("\0");
  const files = lines.flatMap((line): Uncommitted | [] => {
    const words = line.split(" ");
    const [type = "", change = "", submodule = "", , mode, , , id] = words;
    const path = words.slice(FIELDS[type] ?? words.length).join(" ");
    if (path === "" || path.endsWith("/") || `/${path}`.includes(`/${CONTROL_DIR}/`)) return [];
    if (type === "?") return { path, kind: "untracked", staged: "", hasChangesInside: false };
    const kind = type === "u" ? "unresolved" : change.endsWith(".") ? "staged" : "edited";
    return { path, kind, staged: `${mode} ${id}`, hasChangesInside: /^S.(M.|.U)$/.test(submodule) };
  });
  const untracked = dropDependencies(files.filter(({ kind }) => kind === "untracked"));
  return {
    head: lines.map((line) => /^# branch\.oid (\w+)$/.exec(line)?.[1]).find(Boolean),
    files: [
      ...files.filter(({ kind }) => kind !== "untracked"),
      ...untracked.filter(({ path }) => !JUNK.ignores(path)),
    ],
  };
}

function measureFile(top: string, path: string): number {
  return ignoring([...GONE, "EACCES"], () => lstatSync(toSystemPath(top, path), { throwIfNoEntry: false })?.size) ?? 0;
}
