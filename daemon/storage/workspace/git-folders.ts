// Starting git stops the main thread, and with it every hook, for several milliseconds. So these are read from files.

import { statSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findGitFolders } from "../../../shared/location/checkouts";
import { fileStamp, readIfPresent } from "../../base/support/files";
import { readGitLine } from "./git";

/** Returns the branch by git's own file, or null outside a repository and on a detached HEAD. */
export function readHeadBranch(root: string): string | null {
  const folder = findGitFolders(root)?.own;
  return (folder && /^ref: refs\/heads\/(.+)/.exec(readIfPresent(join(folder, "HEAD")) ?? "")?.[1]) || null;
}

/** Returns the commit that is checked out, or null if there is none. It starts git only for a packed branch. */
export function readHeadCommit(root: string): string | null {
  const [folders, branch] = [findGitFolders(root), readHeadBranch(root)];
  if (!folders) return null;
  const file = branch === null ? join(folders.own, "HEAD") : join(folders.common, "refs/heads", branch);
  const loose = /^[0-9a-f]{40,}$/m.exec(ignoring(["ENOTDIR"], () => readIfPresent(file)) ?? "")?.[0];
  return loose ?? readGitLine(root, "rev-parse", "--verify", "--quiet", "HEAD");
}

/** Returns a text that changes whenever HEAD comes to name another branch or commit. It does not start git. */
export function stampHead(root: string): string {
  const folders = findGitFolders(root);
  if (!folders) return "";
  const shared = [`refs/heads/${readHeadBranch(root)}`, "packed-refs", "reftable/tables.list"];
  const files = [join(folders.own, "HEAD"), ...shared.map((name) => join(folders.common, name))];
  // With a reftable, refs/heads is a file.
  return files.map((file) => ignoring(["ENOTDIR"], () => fileStamp(file))).join();
}

/** Returns when git's stash last changed, or 0 if it is empty. */
export function readStashTimeMs(root: string): number {
  const log = join(findGitFolders(root)?.common ?? root, "logs/refs/stash");
  return ignoring(["ENOENT", "ENOTDIR"], () => statSync(log).ctimeMs) ?? 0;
}
