import { existsSync, lstatSync, readdirSync, type Stats } from "node:fs";
import { ignoring, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { isLinkedWorktree } from "../../../shared/location/checkouts";
import { CONTROL_DIR } from "../../../shared/location/root";
import { runGit } from "./git";
import { ALWAYS_IGNORED, IgnoreRules } from "./ignore-rules";
import { GONE, toSystemPath, toText } from "./names";
import { readPlainRepository } from "./plain-repository";

/** Paths, each ended by a NUL. Two listings are compared far faster than two lists. */
export type Listing = string;

/** Visits each file that the fingerprint covers, in nested repositories too. Returns every path that it looked at. */
export function visitFiles(root: string, visit: (path: string, stats: Stats) => void): Set<string> {
  const paths = new Set(listFiles(root));
  for (const path of paths) {
    const stats = ignoring(GONE, () => lstatSync(toSystemPath(root, path), { throwIfNoEntry: false }));
    if (stats?.isDirectory()) {
      for (const inner of listFiles(root, path)) paths.add(inner);
      assertWithinLimit(paths.size);
    } else if (stats) visit(path, stats);
  }
  return paths;
}

export function listAllFiles(root: string): { path: string }[] {
  const files: { path: string }[] = [];
  visitFiles(root, (path) => files.push({ path }));
  return files;
}

/**
 * Lists everything in `folder` that is not ignored, as byte strings relative to the root. An entry may turn out to be
 * missing (tracked, then deleted) or a folder (a submodule or another repository), which is listed in its turn.
 */
export function listFiles(root: string, folder: string = ""): string[] {
  return parseListing(folder, readListing(root, folder));
}

export function readListing(root: string, folder: string): Listing {
  if (folder === "") return listWithGit(root) ?? listWithoutGit(root);
  const nested = `${root}/${toText(folder)}`;
  // A nested worktree is another workspace.
  if (isLinkedWorktree(nested)) return "";
  return (existsSync(`${nested}/.git`) ? listWithGit(nested) : undefined) ?? listWithoutGit(nested);
}

export function parseListing(folder: string, listing: Listing): string[] {
  const prefix = folder && `${folder}/`;
  const paths: string[] = [];
  for (const entry of listing.split("\0")) {
    if (entry === "" || entry.startsWith(`${CONTROL_DIR}/`)) continue;
    assertWithinLimit(paths.push(prefix + (entry.endsWith("/") ? entry.slice(0, -1) : entry)));
  }
  return paths;
}

export function assertWithinLimit(fileCount: number): void {
  if (fileCount <= LIMITS.workspaceFiles) return;
  throw new UserError(
    "limit_exceeded",
    `the workspace has more than ${LIMITS.workspaceFiles} files`,
    "Add generated folders to .gitignore, or use a smaller folder as the workspace.",
  );
}

/** Lists a folder's files with git. Returns undefined outside a repository, or if the repository ignores the folder. */
function listWithGit(folder: string): Listing | undefined {
  if (readPlainRepository(folder) === null) return undefined;
  // Status 1 means "in a repository, and not ignored". A folder that an outer repository ignores would list as empty.
  const isOwnRepository = existsSync(`${folder}/.git`);
  if (!isOwnRepository && runGit(folder, "check-ignore", "--quiet", "--no-index", folder).status !== 1)
    return undefined;
  const excludes = ALWAYS_IGNORED.map((name) => `--exclude=${name}`);
  const { status, stdout, stderr } = runGit(
    folder,
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    ...excludes,
  );
  if (status === 0) return stdout.toString("latin1");
  if (runGit(folder, "rev-parse", "--git-dir").status !== 0) return undefined;
  throw new UserError(
    "scan_failed",
    `git cannot list the files of ${folder}: ${stderr}`,
    "Repair the repository, then try again.",
  );
}

/** Lists a folder's files without git, applying its .gitignore files. A nested repository is one entry. */
function listWithoutGit(root: string): Listing {
  const rules = new IgnoreRules(root);
  const files: string[] = [];
  const folders = [""];
  for (const prefix of folders) {
    const options = { withFileTypes: true, encoding: "latin1" } as const;
    const entries =
      ignoring(["ENOENT", "ENOTDIR", "EACCES"], () => readdirSync(toSystemPath(root, prefix), options)) ?? [];
    if (prefix && entries.some(({ name }) => name === ".git")) {
      files.push(prefix.slice(0, -1));
      continue;
    }
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (rules.ignores(path, entry.isDirectory())) continue;
      if (entry.isDirectory()) folders.push(`${path}/`);
      else assertWithinLimit(files.push(path));
    }
  }
  return files.map((path) => `${path}\0`).join("");
}
