// What git says of the workspace, for the doctor's report and for policies.
import { join } from "node:path";
import { ignoring, UserError } from "../../../shared/errors";
import { findGitFolders } from "../../../shared/location/checkouts";
import { CONTROL_DIR } from "../../../shared/location/root";
import { fileStamp, readIfPresent } from "../../base/support/files";
import { readGitOutput } from "./git";
import { ALWAYS_IGNORED } from "./ignore-rules";

export interface GitStatus {
  is_repo: boolean;
  branch: string | null;
  head_sha: string | null;
  dirty_files: string[];
  untracked: string[];
}

export const NO_REPOSITORY: GitStatus = {
  is_repo: false,
  branch: null,
  head_sha: null,
  dirty_files: [],
  untracked: [],
};

/** git-status(1): a changed entry has 8 fields before its path, an unmerged one 10, an untracked one 1. */
const DIRTY_ENTRY = /^(?:1(?: \S+){7}|u(?: \S+){9}) /;
const UNTRACKED_ENTRY = /^\? /;

/** Reads git's status of the workspace. With "normal", a folder that is all untracked is one entry. */
export async function readGitStatus(root: string, untracked: "normal" | "all"): Promise<GitStatus> {
  const options = ["--porcelain=v2", "--branch", "--no-renames", `--untracked-files=${untracked}`, "-z"];
  const [prefix, output] = await Promise.all([
    readGitOutput(root, "rev-parse", "--show-prefix"),
    readGitOutput(root, "status", ...options, "--", ".", `:!${CONTROL_DIR}`),
  ]);
  if (prefix === null) return NO_REPOSITORY;
  if (output === null) throw new UserError("scan_failed", "git status failed", "Run it to see why, and mend that.");
  const lines = output.split("\0");
  const listAfter = (start: RegExp): string[] =>
    lines.filter((line) => start.test(line)).map((line) => line.replace(start, ""));
  // Git gives paths from the top of the repository.
  const listPaths = (start: RegExp): string[] => listAfter(start).map((path) => path.slice(prefix.length - 1) || ".");
  const readHeader = (start: RegExp): string | null =>
    listAfter(start).find((value) => !/^\(.*\)$/.test(value)) ?? null;
  return {
    is_repo: true,
    branch: readHeader(/^# branch\.head /),
    head_sha: readHeader(/^# branch\.oid /),
    dirty_files: listPaths(DIRTY_ENTRY),
    untracked: listPaths(UNTRACKED_ENTRY).filter(
      (path) => !path.split("/").some((name) => ALWAYS_IGNORED.includes(name)),
    ),
  };
}

/**
 * Returns a stamp of all that the status depends on beside the files: the branch, its commit, git's index and settings.
 */
export function readRepositoryStamp(root: string): string | undefined {
  const { own, common } = findGitFolders(root) ?? {};
  if (!own || !common) return undefined;
  const branch = /^ref: (refs\/.+)/.exec(readIfPresent(join(own, "HEAD")) ?? "")?.[1];
  const files = [
    ...["HEAD", "index", "reftable/tables.list"].map((name) => join(own, name)),
    ...["config", "packed-refs", "reftable/tables.list", branch ?? "HEAD"].map((name) => join(common, name)),
  ];
  // With a reftable, refs/heads is a file.
  return files.map((file) => ignoring(["ENOTDIR"], () => fileStamp(file))).join();
}
