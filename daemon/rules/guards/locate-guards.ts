// Runs in the copies worker. Notes where git stands when a baseline is made, for `History` to find it again.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../../shared/limits";
import { listGitPaths, readCurrentBranch, readGitLine, resolveCommit, runGit } from "../../storage/workspace/git";
import { toText } from "../../storage/workspace/names";
import { EVERY_BRANCH, type Position } from "./baseline";
import { classifyByConvention, isCode } from "./conventions";
import { markNewLines } from "./line-marks";
import { hashWorkingFiles, MAX_BLOBS } from "./provenance";

const MAX_OTHER_BRANCHES = 100;

export interface GuardPlace {
  root: string;
  /** With none, every test file is taken as a guard. */
  paths: string[] | undefined;
  isDecision: boolean;
}

/** Returns where in git's history these guards stand. */
export function locateGuards({ root, paths, isDecision }: GuardPlace): Position {
  const [branch, commit] = [readCurrentBranch(root), resolveCommit(root, "HEAD")];
  if (commit === null) return EVERY_BRANCH;
  const named = paths?.map(toText);
  const isGuard = (path: string): boolean => named?.includes(path) ?? classifyByConvention(path) === "test";
  const dirty = [
    ...listGitPaths(root, "diff", "-z", "--name-only", "--no-renames", "--relative", "HEAD", "--"),
    ...listGitPaths(root, "ls-files", "-z", "--others", "--exclude-standard", "--"),
  ];
  const hashBlobs = (files: string[]): Position["blobs"] => [...hashWorkingFiles(root, files.slice(0, MAX_BLOBS))];
  const uncommitted = dirty.filter(isGuard).slice(0, LIMITS.listedItems);
  const work = named && uncommitted.length > 0 ? dirty.filter((path) => isCode(path) && !isGuard(path)) : [];
  const others = isDecision && uncommitted.length > 0 ? listOtherBranches(root, commit, branch) : undefined;
  const blobs = hashBlobs(named ?? []);
  const marks = blobs.flatMap(([path]): NonNullable<Position["marks"]> => {
    const own = markLastChange(root, path, dirty.includes(path));
    return own.length > 0 ? [[path, own]] : [];
  });
  return { branch, commit, uncommitted, blobs, marks, work: hashBlobs(work), others };
}

function listOtherBranches(root: string, commit: string, branch: string | null): string[] {
  return (readGitLine(root, "for-each-ref", "--contains", commit, "--format=%(refname:strip=2)", "refs/heads") ?? "")
    .split("\n")
    .filter((name) => name !== "" && name !== branch)
    .slice(0, MAX_OTHER_BRANCHES);
}

/** Marks the lines that the file has gained since `HEAD`, or else in the last commit that changed it. */
function markLastChange(root: string, path: string, isDirty: boolean): string[] {
  const last = isDirty ? "" : readGitLine(root, "--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path);
  const before = runGit(root, "cat-file", "blob", `${last ? `${last}^` : "HEAD"}:./${path}`).stdout;
  return markNewLines(before.toString("latin1"), readFileSync(join(root, path), "latin1"));
}

declare module "../../base/workers/workers" {
  interface Tasks {
    locateGuards: typeof locateGuards;
  }
}
