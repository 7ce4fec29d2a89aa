// Runs in the files worker. Where in git a known failure passed, and which checkouts that ends its excuse for.
import { readCurrentBranch, readGitLine, runGit } from "../../storage/workspace/git";
import { readHeadCommit } from "../../storage/workspace/git-folders";

export interface GitPlace {
  branch: string | null;
  commit: string | null;
  /** Whether the tracked files were the commit's. Otherwise what mended the test is in a later commit, if in any. */
  isClean: boolean;
}

export function locateCheckout({ root }: { root: string }): GitPlace {
  const commit = readHeadCommit(root);
  const isClean = commit !== null && runGit(root, "diff", "--quiet", "HEAD", "--", ".").status === 0;
  return { branch: readCurrentBranch(root), commit, isClean };
}

/** Returns, for each place, whether it lies on another branch, past the point where this checkout left that. */
export function findUnmerged({ root, places }: { root: string; places: GitPlace[] }): boolean[] {
  const here = readCurrentBranch(root);
  const answers = new Map<string, boolean>();
  const isUnmerged = ({ branch, commit, isClean }: GitPlace): boolean => {
    if (branch === null || commit === null || branch === here) return false;
    const tip = readGitLine(root, "rev-parse", "--verify", "--quiet", `refs/heads/${branch}`);
    const fork = tip && readGitLine(root, "merge-base", "HEAD", tip);
    if (!fork || fork === tip) return false;
    return fork === commit ? !isClean : runGit(root, "merge-base", "--is-ancestor", commit, fork).status === 1;
  };
  return places.map((place) => {
    const key = JSON.stringify(place);
    if (!answers.has(key)) answers.set(key, isUnmerged(place));
    return answers.get(key) === true;
  });
}

declare module "../../base/workers/workers" {
  interface Tasks {
    findUnmerged: typeof findUnmerged;
    locateCheckout: typeof locateCheckout;
  }
}
