// Runs in the files worker. Holds the recent history in memory, so that git is started a few times in all, and not a
// few times for each baseline.

import { readCurrentBranch, runGitWith } from "../../storage/workspace/git";
import { toText } from "../../storage/workspace/names";

/** How many more commits' changes are read than were asked for. It doubles with each read. */
const FIRST_READ_AHEAD = 16;

/** What a commit did to a file, beside one of its parents. An id is git's, and null for no file. */
export interface CommitChange {
  commit: string;
  path: string;
  before: string | null;
  after: string | null;
  isMerge: boolean;
}

export interface ReflogEntry {
  ref: string;
  commit: string;
  /** Whether `git commit` made it there, as against a pull or a switch that only led to it. */
  isCommitted: boolean;
  /** Whether `git branch` or a switch set the branch there. */
  isCreated: boolean;
  /** For the end of an amend or a rebase: the commit that it began with. */
  replaces: string | undefined;
}

interface Commits {
  /** A commit comes before its parents. The other fields go by its place here. */
  ids: string[];
  places: Map<string, number>;
  parents: number[][];
  /** The tips of the local and remote branches, by their full names, and of `HEAD`. */
  refs: Map<string, string>;
}

/** The commits of every branch and reflog, back to the newest one that `HEAD` and all the `anchors` share. */
export class CommitGraph {
  private loaded: Commits | undefined;
  private branch: { name: string | null } | undefined;
  private entries: ReflogEntry[] | undefined;
  private readAhead = FIRST_READ_AHEAD;
  private readonly ancestries = new Map<string, Uint8Array>();
  private readonly changes = new Map<string, CommitChange[]>();
  private readonly texts = new Map<string, string>();

  constructor(
    readonly root: string,
    private readonly anchors: (string | null | undefined)[],
  ) {}

  get currentBranch(): string | null {
    this.branch ??= { name: readCurrentBranch(this.root) };
    return this.branch.name;
  }

  get refs(): Map<string, string> {
    return this.load().refs;
  }

  /** The entries of the branches, `HEAD` and the stash. */
  get reflog(): ReflogEntry[] {
    this.entries ??= parseReflogs(this.readLines("log", "-g", "--format=%gD %H %gs", "--all", "--"));
    return this.entries;
  }

  listParents(commit: string): string[] {
    const { ids, parents } = this.load();
    return parents[this.locate(commit)]?.map((at) => ids[at] ?? "") ?? [];
  }

  /** Each argument is a commit, or the full name of a ref. */
  isAncestor(commit: string, tip: string): boolean {
    // A ref that the graph lacks ends before the graph begins.
    if (this.locate(commit) === -1) return this.refs.has(commit) && this.locate(tip) !== -1;
    return this.findAncestry([tip])[this.locate(commit)] === 1;
  }

  /** Returns the newest commit that both lead to. */
  findFork(first: string, second: string): string | undefined {
    const [one, other] = [this.findAncestry([first]), this.findAncestry([second])];
    return this.load().ids.find((_, at) => one[at] && other[at]);
  }

  /** Lists the commits that `tips` lead to and `bases` do not, oldest first. */
  listRange(tips: string[], bases: string[]): string[] {
    const [included, excluded] = [this.findAncestry(tips), this.findAncestry(bases)];
    return this.load()
      .ids.filter((_, at) => included[at] && !excluded[at])
      .reverse();
  }

  /** Lists the commits that follow this one, newest first. */
  listDescendants(commit: string): string[] {
    const { ids, parents } = this.load();
    const found = new Set([this.locate(commit)]);
    for (let at = this.locate(commit) - 1; at >= 0; at--)
      if (parents[at]?.some((parent) => found.has(parent))) found.add(at);
    return [...found]
      .slice(1)
      .reverse()
      .map((at) => ids[at] ?? "");
  }

  /** Lists the commits that took this one's place through amends and rebases, as far as the reflogs tell. */
  listRewrites(commit: string): string[] {
    const found = new Set([commit]);
    for (const each of found)
      for (const { commit: after, replaces } of this.reflog)
        if (replaces && this.isAncestor(each, replaces) && !this.isAncestor(each, after)) found.add(after);
    return [...found].slice(1);
  }

  /** Lists what these commits changed in the workspace's folder, in their order. */
  listChanges(commits: string[]): CommitChange[] {
    const isUnread = (commit: string): boolean => !this.changes.has(commit);
    if (commits.some(isUnread)) {
      this.readChanges([...commits.filter(isUnread), ...this.load().ids.filter(isUnread).slice(0, this.readAhead)]);
      this.readAhead *= 2;
    }
    return commits.flatMap((commit) => this.changes.get(commit) ?? []);
  }

  /** Returns each blob's bytes as a byte string. One that git lacks is empty. */
  readBlobs(ids: string[]): string[] {
    const unread = [...new Set(ids)].filter((id) => !this.texts.has(id));
    const output = unread.length > 0 ? this.runGit(unread, "cat-file", "--batch") : "";
    let offset = 0;
    for (const id of unread) {
      const start = output.indexOf("\n", offset) + 1;
      const size = /^\w+ blob (\d+)\n/.exec(output.slice(offset, start))?.[1];
      this.texts.set(id, output.slice(start, start + Number(size ?? 0)));
      offset = size === undefined ? start : start + Number(size) + 1;
    }
    return ids.map((id) => this.texts.get(id) ?? "");
  }

  private locate(revision: string): number {
    return this.load().places.get(this.refs.get(revision) ?? revision) ?? -1;
  }

  /** Returns a 1 at the place of each commit that these lead to. */
  private findAncestry(tips: string[]): Uint8Array {
    const known = this.ancestries.get(tips.join());
    if (known) return known;
    const { parents } = this.load();
    const found = new Uint8Array(parents.length);
    for (const tip of tips) found[this.locate(tip)] = 1;
    for (let at = 0; at < found.length; at++) if (found[at]) for (const parent of parents[at] ?? []) found[parent] = 1;
    this.ancestries.set(tips.join(), found);
    return found;
  }

  private load(): Commits {
    if (this.loaded) return this.loaded;
    const refs = new Map(
      this.readLines("show-ref", "--head").flatMap((line): [string, string][] => {
        const [id = "", name = ""] = line.split(" ");
        return /^(HEAD$|refs\/(heads|remotes)\/)/.test(name) ? [[name, id]] : [];
      }),
    );
    const wanted = [...new Set([refs.get("HEAD"), ...this.anchors])].flatMap((commit) => commit || []);
    const { present, floor } = this.findFloor(wanted);
    const tips = ["--branches", "--remotes", "--reflog", ...present, ...(floor ? ["--not", `${floor}^@`] : [])];
    const lines = this.readLines("rev-list", "--date-order", "--parents", "--ignore-missing", ...tips, "--");
    const rows = lines.map((line) => line.split(" "));
    const ids = rows.map(([id = ""]) => id);
    const places = new Map(ids.map((id, at) => [id, at]));
    this.loaded = { ids, places, parents: rows.map((row) => row.slice(1).map((id) => places.get(id) ?? -1)), refs };
    return this.loaded;
  }

  /** Returns the commits that git has, and the newest one that they share. */
  private findFloor(wanted: string[]): { present: string[]; floor: string | undefined } {
    // It fails if a commit is missing, which is rare.
    const [shared] = wanted.length > 1 ? this.readLines("merge-base", "--octopus", ...wanted) : [];
    if (shared) return { present: wanted, floor: shared };
    const present = wanted.length > 0 ? this.readLines("rev-list", "--no-walk", "--ignore-missing", ...wanted) : [];
    return {
      present,
      floor: (present.length > 1 ? this.readLines("merge-base", "--octopus", ...present) : present)[0],
    };
  }

  private readChanges(commits: string[]): void {
    for (const commit of commits) this.changes.set(commit, []);
    const options = ["--stdin", "-r", "-m", "-z", "--root", "--no-renames", "--relative"];
    const fields = this.runGit([...new Set(commits)], "diff-tree", ...options).split("\0");
    let commit = "";
    for (let at = 0; at < fields.length; at++) {
      const field = fields[at] ?? "";
      if (!field.startsWith(":")) {
        commit = field;
        continue;
      }
      const [before = null, after = null] = field
        .split(" ")
        .slice(2, 4)
        .map((id) => (/^0+$/.test(id) ? null : id));
      const [path, isMerge] = [toText(fields[++at] ?? ""), this.listParents(commit).length > 1];
      this.changes.get(commit)?.push({ commit, path, before, after, isMerge });
    }
  }

  private readLines(...args: string[]): string[] {
    return this.runGit([], ...args)
      .split("\n")
      .filter(Boolean)
      .map(toText);
  }

  /** Reads the real history, whatever `git replace` shows in its place. */
  private runGit(lines: string[], ...args: string[]): string {
    const input = Buffer.from(lines.map((line) => `${line}\n`).join(""));
    return runGitWith({ input }, this.root, "--no-replace-objects", ...args).stdout.toString("latin1");
  }
}

/** `lines` are newest first, and the entries oldest first. */
function parseReflogs(lines: string[]): ReflogEntry[] {
  const [last, rebased] = [new Map<string, string>(), new Map<string, string | undefined>()];
  return lines.toReversed().flatMap((line) => {
    const [, ref = "", commit, action = ""] = /^(\S+)@\{\S+ (\w+) ([^:]*)/.exec(line) ?? [];
    if (!commit) return [];
    const before = last.get(ref);
    last.set(ref, commit);
    if (action.endsWith("(start)")) rebased.set(ref, before);
    // A branch's own reflog has only the end of a rebase.
    const start = ref.endsWith("HEAD") ? rebased.get(ref) : before;
    const replaces = action === "commit (amend)" ? before : action.endsWith("(finish)") ? start : undefined;
    return { ref, commit, isCommitted: action.startsWith("commit"), isCreated: action === "branch", replaces };
  });
}
