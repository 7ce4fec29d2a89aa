// Finds the conflicts with other worktrees that an agent's edits have begun, and those that have ended.
import { lstatSync } from "node:fs";
import { relative } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import type { Workspace } from "../../../shared/location/workspace";
import { sha256 } from "../../base/support/digest";
import type { ToldConflict } from "../../state/agents/agent";
import { stampHead } from "../../storage/workspace/git-folders";
import { GONE, toByteString, toSystemPath } from "../../storage/workspace/names";
import { captureFiles } from "./capture";
import { type Checkout, readCheckouts } from "./checkouts";
import { Merger, mapFewAtOnce } from "./merger";
import { findSuspects } from "./suspects";
import { withWorkbench } from "./workbench";

const MAX_FILES = 200;

/** What a merge with one other worktree showed. */
export interface Compared extends ToldConflict {
  /** Undefined if the worktree is gone. */
  other: Checkout | undefined;
}

/**
 * Merges with each worktree that may conflict over the `edited` files, which are byte strings from the workspace's root,
 * or whose `told` conflict may have ended. Returns only the conflicts that are about those files.
 */
export async function compareEdits(
  workspace: Workspace,
  { edited, told }: { edited: string[]; told: ToldConflict[] },
  signal: AbortSignal,
): Promise<Compared[]> {
  const top = findCheckoutTop(workspace.root) ?? workspace.root;
  const stale = told.filter((each) => each.stamp !== stampConflict(top, each)).map((each) => each.top);
  if (edited.length + stale.length === 0) return [];
  const { present } = await readCheckouts(workspace);
  const own = present.find((each) => each.top === top);
  if (!own) return [];
  const prefix = toByteString(relative(top, workspace.root));
  const paths = edited.map((path) => (prefix ? `${prefix}/${path}` : path));
  const others = present.filter((each) => each !== own);
  const suspects = paths.length > 0 ? await findSuspects(own, others, paths, signal) : [];
  const due = others.filter((other) => suspects.includes(other) || stale.includes(other.top));
  const gone = stale
    .filter((path) => !others.some((other) => other.top === path))
    .map((path) => ({ top: path, files: [], stamp: "", other: undefined }));
  if (due.length === 0) return gone;

  return withWorkbench(own, { signal }, async (bench) => {
    const [merger, ours] = [new Merger(bench), await captureFiles(bench, own)];
    const compared = await mapFewAtOnce(due, async (other): Promise<Compared | never[]> => {
      const theirs = await captureFiles(bench, other).catch((error) =>
        signal.aborted ? Promise.reject(error) : undefined,
      );
      if (!theirs) return [];
      const merge = await merger.merge(ours.commit, theirs.commit);
      const known = told.find((each) => each.top === other.top)?.files ?? [];
      // Git names a renamed file by its new path, which is none of ours if the other side renamed it.
      const mayBeRenamed = paths.some((path) => !stampFile(other.top, path));
      const isAboutEdit = (file: string): boolean =>
        paths.some((path) => path === file || path.startsWith(`${file}/`)) || (mayBeRenamed && !stampFile(top, file));
      const all = merge.kind === "conflict" ? merge.files : [];
      const files = [
        ...all.filter((file) => known.includes(file)),
        ...all.filter((file) => !known.includes(file) && isAboutEdit(file)),
      ].slice(0, MAX_FILES);
      return { top: other.top, files, stamp: stampConflict(top, { top: other.top, files }), other };
    });
    return [...gone, ...compared.flat()];
  });
}

function stampConflict(own: string, { top, files }: Pick<ToldConflict, "top" | "files">): string {
  const stamps = [own, top].flatMap((side) => [stampHead(side), ...files.map((file) => stampFile(side, file))]);
  return sha256(stamps.join()).slice(0, 16);
}

/** Empty if there is no such file. */
function stampFile(top: string, path: string): string {
  const stats = ignoring([...GONE, "EACCES"], () => lstatSync(toSystemPath(top, path), { throwIfNoEntry: false }));
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "";
}
