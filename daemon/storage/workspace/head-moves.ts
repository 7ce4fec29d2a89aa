// How HEAD came from one place to another, and which files each step changed. Paths are byte strings.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findGitFolders } from "../../../shared/location/checkouts";
import { fileStamp, readIfPresent } from "../../base/support/files";
import { readGitLine, runGit } from "./git";
import { readHeadCommit, stampHead } from "./git-folders";

/** How the reflog names the steps that make a commit from new content. */
const MAKES_CONTENT = /^(commit|revert|cherry-pick|am|rebase( -i)? \(continue\))[: ]/;
const REFLOG_LINE = /^(\w+) (\w+) [^\t\n]*\t?([^\n]*)$/gm;

export interface HeadMark {
  /** Null before the first commit. */
  commit: string | null;
  reflogBytes: number;
  /** The changes that a merge or a rebase was bringing in when it stopped, as a range for `git diff`. */
  incoming: string | null;
}

export interface HeadMove {
  from: string | null;
  to: string;
  /** It made commits from new content, and did not go to content that existed. */
  isOwn: boolean;
  /** The commit that a reset left, which may then be on no branch. */
  left?: string | undefined;
}

/** Returns where git stands, or null outside a repository. */
export function readHeadMark(root: string): HeadMark | null {
  const folder = findGitFolders(root)?.own;
  if (!folder) return null;
  const commit = readHeadCommit(root);
  const [merged, picked] = ["MERGE_HEAD", "REBASE_HEAD"].map(
    (name) => /^[0-9a-f]+/.exec(readIfPresent(join(folder, name)) ?? "")?.[0],
  );
  return {
    commit,
    reflogBytes: statSync(join(folder, "logs/HEAD"), { throwIfNoEntry: false })?.size ?? 0,
    incoming: (merged && `${commit}...${merged}`) ?? (picked && `${picked}^..${picked}`) ?? null,
  };
}

/** Returns where git stood when it made this worktree, if that was after `sinceMs`. */
export function findStartOfNewWorktree(root: string, sinceMs: number | undefined): HeadMark | undefined {
  const folders = findGitFolders(root);
  if (sinceMs === undefined || !folders || folders.own === folders.common) return undefined;
  if (statSync(join(folders.own, "commondir")).mtimeMs < sinceMs) return undefined;
  const [first] = readIfPresent(join(folders.own, "logs/HEAD"))?.match(/^0+ \w+ .*\n/) ?? [];
  return first
    ? { commit: first.split(" ")[1] as string, reflogBytes: Buffer.byteLength(first), incoming: null }
    : undefined;
}

/** Returns a text that changes whenever `readHeadMark` would. It does not start git. */
export function stampHeadMark(root: string): string {
  const own = findGitFolders(root)?.own;
  const names = ["logs/HEAD", "MERGE_HEAD", "REBASE_HEAD", "reftable/tables.list"];
  return own ? [stampHead(root), ...names.map((name) => fileStamp(join(own, name)))].join() : "";
}

/** Lists the moves between two marks. Steps of one kind that follow each other are one move. */
export function listHeadMoves(root: string, earlier: HeadMark | null, now: HeadMark): HeadMove[] {
  const moves: HeadMove[] = [];
  for (const step of readSteps(root, earlier, now)) {
    const last = moves.at(-1);
    if (last?.isOwn === step.isOwn) Object.assign(last, { to: step.to, left: last.left ?? step.left });
    else moves.push(step);
  }
  return moves.filter(({ from, to }) => from !== to);
}

/** Whether the move took commits off every branch and tag. */
export function dropsCommits(root: string, { left }: HeadMove): boolean {
  const refs = ["refs/heads", "refs/tags", "refs/remotes"];
  return left !== undefined && readGitLine(root, "for-each-ref", "--count=1", `--contains=${left}`, ...refs) === "";
}

export function listMovedPaths(root: string, { from, to }: HeadMove): string[] {
  return from === null ? listNames(root, "ls-tree", "-r", "--name-only", "-z", to) : listDiff(root, `${from}..${to}`);
}

/** Lists the paths that differ across a range of commits, or between one commit and the working files. */
export function listDiff(root: string, range: string): string[] {
  return listNames(root, "diff", "--name-only", "--no-renames", "--relative", "-z", range, "--");
}

/** Returns a predicate for whether a working file is as the commit has it. One in a nested repository never is. */
export function createCommittedTest(root: string, commit: string | null): (path: string) => boolean {
  if (commit === null) return () => false;
  const committed = new Set(listMovedPaths(root, { from: null, to: commit, isOwn: false }));
  for (const path of listDiff(root, commit)) committed.delete(path);
  return (path) => committed.has(path);
}

function readSteps(root: string, earlier: HeadMark | null, now: HeadMark): HeadMove[] {
  const [from, to] = [earlier?.commit ?? null, now.commit];
  if (to === null || (from === to && earlier?.reflogBytes === now.reflogBytes)) return [];
  const reflog = ignoring(["ENOENT"], () => readFileSync(join(findGitFolders(root)?.own ?? root, "logs/HEAD")));
  const added = reflog?.toString("latin1", earlier?.reflogBytes ?? 0, now.reflogBytes) ?? "";
  const steps = [...added.matchAll(REFLOG_LINE)].map(([, old = "", next = "", message = ""]) => ({
    from: /^0+$/.test(old) ? null : old,
    to: next,
    isOwn: MAKES_CONTENT.test(message),
    left: message.startsWith("reset:") && old !== next ? old : undefined,
  }));
  if (steps[0]?.from === from && steps.at(-1)?.to === to) return steps;
  // The reflog was cut short, or is no plain file. Git may still know the last step.
  const last = readGitLine(root, "log", "--walk-reflogs", "-1", "--format=%gs", "HEAD", "--");
  const isOwn = last
    ? MAKES_CONTENT.test(last)
    : readGitLine(root, "rev-parse", "--verify", "--quiet", "HEAD^") === from;
  return [{ from, to, isOwn }];
}

function listNames(root: string, ...args: string[]): string[] {
  return runGit(root, ...args)
    .stdout.toString("latin1")
    .split("\0")
    .slice(0, -1);
}
