// Has git merge commits on the workbench. Paths are byte strings from the top of the repository.
import { copyFileSync, mkdirSync } from "node:fs";
import PQueue from "p-queue";
import { ignoring, UserError } from "../../../shared/errors";
import type { WorktreeConflict } from "../../../shared/protocol/worktrees";
import { capped } from "../../../shared/text";
import { GONE, toSystemPath, toText } from "../../storage/workspace/names";
import { toParentFolder } from "../../storage/workspace/tree";
import type { Capture } from "./capture";
import { createGitError, type Workbench } from "./workbench";

const PROCESSES_AT_ONCE = 4;
const BAD_USAGE = 129;

export type Merge = { kind: "clean"; tree: string } | { kind: "conflict"; files: string[] } | { kind: "unrelated" };

export interface Pair {
  sides: [Capture, Capture];
  merge: Merge;
}

export class Merger {
  private readonly merges = new Map<string, Promise<Merge>>();
  private attributes: Promise<string> | undefined;

  constructor(readonly bench: Workbench) {}

  merge(ours: string, theirs: string): Promise<Merge> {
    const key = [ours, theirs].sort().join();
    const merge = this.merges.get(key) ?? this.runMerge(ours, theirs);
    this.merges.set(key, merge);
    return merge;
  }

  mergePairs(captures: Capture[]): Promise<Pair[]> {
    const pairs = captures.flatMap((first, at) => captures.slice(at + 1).map((other): Pair["sides"] => [first, other]));
    return mapFewAtOnce(pairs, async (sides) => ({ sides, merge: await this.merge(sides[0].commit, sides[1].commit) }));
  }

  /** Merges them one after another. Returns the commit, or else the first conflict. */
  async mergeAll(captures: Capture[]): Promise<string | WorktreeConflict> {
    let merged = captures[0]?.commit ?? "";
    for (const [at, { commit, checkout }] of captures.entries()) {
      if (commit === merged) continue;
      const merge = await this.merge(merged, commit);
      if (merge.kind === "conflict") return toConflict(captures.slice(0, at + 1), merge.files);
      if (merge.kind === "unrelated")
        throw new UserError("environment_fault", `${checkout.name} shares no commit with the others`);
      merged = await this.bench.commit(merge.tree, [merged, commit]);
    }
    return merged;
  }

  private async runMerge(ours: string, theirs: string): Promise<Merge> {
    if (ours === theirs) return { kind: "clean", tree: `${ours}^{tree}` };
    this.attributes ??= this.copyAttributes();
    const options = ["--write-tree", "--name-only", "--no-messages", "-z"];
    const result = await this.bench.run({ top: await this.attributes }, "merge-tree", ...options, ours, theirs);
    const [tree, ...files] = result.stdout.toString("latin1").split("\0").filter(Boolean);
    if (tree && result.status === 0) return { kind: "clean", tree };
    // Git moves a file that is in a folder's way aside, under the name of its commit.
    const toOwnName = (file: string): string => file.replace(new RegExp(`~(${ours}|${theirs})$`), "");
    if (tree && result.status === 1) return { kind: "conflict", files: [...new Set(files.map(toOwnName))] };
    if (result.stderr.includes("unrelated histories")) return { kind: "unrelated" };
    if (result.status !== BAD_USAGE) throw createGitError(result);
    throw new UserError("environment_fault", "merging worktrees needs git 2.38 or later", "Install a newer git.");
  }

  /** Returns a folder with only the .gitattributes files. A merge driver runs there, so it can write to no checkout. */
  private async copyAttributes(): Promise<string> {
    const { bench } = this;
    const folder = bench.createPath();
    mkdirSync(folder);
    const listing = await bench.read(bench.home, "ls-files", "-z", "--", ":(glob)**/.gitattributes");
    for (const path of listing.split("\0").filter(Boolean)) {
      mkdirSync(toSystemPath(folder, toParentFolder(path)), { recursive: true });
      ignoring(GONE, () => copyFileSync(toSystemPath(bench.home.top, path), toSystemPath(folder, path)));
    }
    return folder;
  }
}

export function listConflicts(pairs: Pair[]): WorktreeConflict[] {
  return pairs.flatMap(({ sides, merge }) => (merge.kind === "conflict" ? toConflict(sides, merge.files) : []));
}

/** Lists the pairs of the first checkout and one that shares no commit with it. */
export function listUnrelated([first]: Capture[], pairs: Pair[]): Pair[] {
  return pairs.filter(({ sides, merge }) => sides[0] === first && merge.kind === "unrelated");
}

export function toConflict(sides: Capture[], files: string[]): WorktreeConflict {
  const worktrees = sides.map(({ checkout }) => checkout.name);
  return { worktrees, files: capped(files).map(toText), file_count: files.length };
}

/** If one fails, the others still end before this does, since they may be using the workbench. */
export async function mapFewAtOnce<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const queue = new PQueue({ concurrency: PROCESSES_AT_ONCE });
  try {
    return await Promise.all(items.map((item) => queue.add(() => work(item))));
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}
