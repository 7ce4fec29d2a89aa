// Which commits a line's pushes and merges have sent upstream, where no reflog of ours says so.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { findCheckoutTop, findGitFolders } from "../../../shared/location/checkouts";
import { readCurrentBranch, resolveCommit } from "../../storage/workspace/git";
import { REMOTE_REFS } from "../../storage/workspace/remote-refs";
import { askHistory, isAncestor, type Range } from "./held";
import { type Intent, type Merge, type Push, UNKNOWN } from "./intent";
import { markReflog, readReflog } from "./moves";
import { mapName, Remotes, readConfigText, type Source } from "./source";

const MAX_REMEMBERED_BRANCHES = 200;
const MAX_GUESSES = 20;

/** A checkout as it was before a command, which may delete the branch that it sends. */
export interface Position {
  branch: string | null;
  /** Commits by the full names of their refs, newest first. */
  tips: Record<string, string>;
  reflogMark: string;
}

/** One command's view of a checkout. */
export interface Checkout {
  cwd: string;
  /** Undefined if the command made it. */
  before: Position | undefined;
  startedMs: number;
}

/** Runs in the files worker. */
export function readPositions({ folders }: { folders: string[] }): Record<string, Position> {
  const entries = folders.flatMap((cwd): [string, Position][] => {
    const own = existsSync(cwd) ? findGitFolders(cwd)?.own : undefined;
    return own
      ? [[cwd, { branch: readCurrentBranch(cwd), tips: listTips(cwd), reflogMark: markReflog(own, "HEAD") }]]
      : [];
  });
  return Object.fromEntries(entries);
}

function listTips(cwd: string): Record<string, string> {
  const options = ["--sort=-committerdate", `--count=${MAX_REMEMBERED_BRANCHES}`, "--format=%(refname) %(objectname)"];
  const lines = askHistory(cwd, "for-each-ref", ...options, "refs/heads", REMOTE_REFS)?.split("\n") ?? [];
  return Object.fromEntries(lines.filter(Boolean).map((line) => line.split(" ")));
}

/** Returns the remote that a push goes to, and the revisions that it sends to one of these sources. */
export function aimPush(
  push: Push,
  checkout: Checkout,
  intent: Intent,
  sources: Source[],
): { remote: string; revisions: string[] } {
  const folders = findGitFolders(push.cwd);
  const remotes = new Remotes(push.cwd, folders ? readConfigText(folders) : "");
  const readLast = (...keys: string[]): string | undefined =>
    keys.flatMap((key) => remotes.listValues(key).slice(-1))[0];
  const current = findCurrentBranch(push, checkout);
  const remote =
    push.remote ??
    readLast(`branch.${current}.pushremote`, "remote.pushdefault", `branch.${current}.remote`) ??
    "origin";
  const addresses = remotes.listPushAddresses(remote);
  const isUntold = remote === UNKNOWN || intent.redirects;
  const branches = sources
    .filter(({ address }) => isUntold || addresses.some((each) => isSameProject(each, address)))
    .map(({ branch }) => branch);
  const tracked = /^(upstream|tracking)$/.test(readLast("push.default") ?? "") && readLast(`branch.${current}.merge`);
  const byDefault = readLast("push.default") === "matching" ? "refs/heads/*" : tracked ? `HEAD:${tracked}` : "HEAD";
  const refspecs = [push.refspecs, remotes.listValues(`remote.${remote}.push`), [byDefault]].find(
    ({ length }) => length > 0,
  );
  const revisions = branches.flatMap(
    (branch) => refspecs?.flatMap((refspec) => findSentTo(branch, refspec, current) ?? []) ?? [],
  );
  return { remote, revisions };
}

/** A host may have several names, as an SSH alias gives it. */
function isSameProject(a: string, b: string): boolean {
  return a.replace(/^[^/]+/, "") === b.replace(/^[^/]+/, "");
}

/** Returns the revision that a refspec sends to `branch`, if it does. */
export function findSentTo(branch: string, refspec: string, current: string): string | undefined {
  const toShort = (name: string): string => name.replace(/^(refs\/)?heads\//, "");
  const [written = "", destination] = refspec.replace(/^\+/, "").split(":");
  const source = ["HEAD", "@", UNKNOWN].includes(written) ? current : toShort(written);
  if (source === "") return undefined;
  return destination === UNKNOWN ? source : mapName(branch, toShort(destination ?? source), source);
}

function findCurrentBranch({ cwd, switchedTo }: Push | Merge, { before }: Checkout): string {
  if (switchedTo === UNKNOWN || !before) return readCurrentBranch(cwd) ?? "HEAD";
  const isFile = switchedTo !== undefined && existsSync(join(cwd, switchedTo)) && !resolveCommit(cwd, switchedTo);
  return (isFile ? undefined : switchedTo) ?? before.branch ?? "HEAD";
}

/** Returns the commits that a revision may have meant while the command ran. */
export function listValues(revision: string, { cwd, before, startedMs }: Checkout, isCovered: boolean): string[] {
  const now = resolveCommit(cwd, revision);
  if (now && !isCovered) return [now];
  const own = findGitFolders(cwd)?.own;
  const entries = own ? readReflog(own, "HEAD", before?.reflogMark ?? "", startedMs) : [];
  const made = entries.filter(({ message = "" }) => !/^(checkout|reset|clone|pull)/.test(message)).map(({ to }) => to);
  const earlier = before?.tips[`refs/heads/${revision}`];
  return [...new Set([earlier, ...made, now].flatMap((commit) => commit ?? []))];
}

/** Returns the commits that a merge may have taken: its branch here and on each remote, or else the newest branches. */
export function listMerged(merge: Merge, checkout: Checkout): { commits: string[]; isGuess: boolean } {
  const { request } = merge;
  const isGuess = request === UNKNOWN || /^\d+$/.test(request ?? "");
  const branch = request === undefined || isGuess ? findCurrentBranch(merge, checkout) : request;
  const tips = Object.entries({ ...checkout.before?.tips, ...listTips(merge.cwd) });
  const others = isGuess
    ? ["refs/heads/", REMOTE_REFS].flatMap((kind) => tips.filter(([ref]) => ref.startsWith(kind)).slice(0, MAX_GUESSES))
    : tips.filter(([ref]) => ref.replace(/^refs\/remotes\/[^/]+\//, "") === branch);
  const commits = [...others.map(([, commit]) => commit), ...listValues(branch, checkout, merge.isCovered)];
  return { commits: [...new Set(commits)], isGuess };
}

/**
 * Returns what a commit adds to upstream. `tips` are the commits that upstream had while the command ran, the first of
 * them at its start: a teammate's commit that came with one of those is left out.
 */
export function toSentRange(root: string, cwd: string, commit: string, tips: string[], isForced: boolean): Range[] {
  const known = tips.filter((tip) => resolveCommit(cwd, tip));
  const earlier = known.filter((tip) => !isAncestor(cwd, commit, tip));
  if (!isForced && known[0] !== undefined && known[0] === tips[0] && earlier[0] !== known[0]) return [];
  const folder = join(findCheckoutTop(cwd) ?? cwd, relative(findCheckoutTop(root) ?? root, root));
  if (!existsSync(folder)) return [];
  const base = earlier.length > 0 ? askHistory(cwd, "merge-base", commit, ...earlier) : null;
  // A forced push also takes away what upstream had beyond that.
  const replaced = isForced ? known.findLast((tip) => tip !== commit) : undefined;
  return known.length > 0 && known.every((tip) => tip === commit)
    ? []
    : [{ folder, from: replaced ?? base, to: commit }];
}

declare module "../../base/workers/workers" {
  interface Tasks {
    readPositions: typeof readPositions;
  }
}
