// A workspace's state is named by its root's inode, so once a worktree is removed nothing on disk leads to it. The main
// checkout's state therefore has a note of each linked worktree. Nothing here starts git or opens a ledger.
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ignoring } from "../../../shared/errors";
import {
  findCheckoutTop,
  findGitFolders,
  isLinkedWorktree,
  listCheckoutTops,
} from "../../../shared/location/checkouts";
import { sandboxHomes } from "../../../shared/location/home";
import { isDirectory, isInside } from "../../../shared/location/root";
import { stateFiles, stateHomeOf, type Workspace } from "../../../shared/location/workspace";
import { offerCache, readIfPresent, readJsonCache, writeDurably } from "../../base/support/files";
import { readHeadBranch } from "../../storage/workspace/git-folders";
import { findParentWorkspace, toSiblingWorkspace } from "../../storage/workspace/parent";

const UNWRITABLE = ["ENOSPC", "EDQUOT", "EROFS", "EACCES"];

export interface RepositoryWorkspace {
  /** Its socket is not its own. The root of a removed one may now be another's. */
  workspace: Workspace;
  /** Null on a detached HEAD. For a removed worktree it is the last that was seen. */
  branch: string | null;
  isMain: boolean;
  isHere: boolean;
  /** False until a hook or a command has run in it. */
  hasState: boolean;
  /** When it was first found to be gone. Undefined while it is there. */
  removedMs?: number | undefined;
}

/** It is stored as JSON, so a field added after a release must be optional. */
interface WorktreeNote {
  root: string;
  branch: string | null;
  removedMs?: number;
}

/** The workspaces that were seen to be linked worktrees. */
const linked = new WeakSet<Workspace>();

/** Whether this was a linked worktree, and its folder is gone, half deleted or another's. Its state then stays as it is. */
export function isRemovedWorktree(workspace: Workspace): boolean {
  const { root, id } = workspace;
  return linked.has(workspace) && !(isInWorktree(root) && toSiblingWorkspace(workspace, root).id === id);
}

/** Notes where a linked worktree lies, and its branch. It does nothing for any other workspace. */
export function recordWorktree(workspace: Workspace): void {
  const main = findParentWorkspace(workspace);
  if (!main || isSandbox(workspace, workspace.root) || isRemovedWorktree(workspace)) return;
  linked.add(workspace);
  const note: WorktreeNote = { root: workspace.root, branch: readHeadBranch(workspace.root) };
  const file = locateNote(main, workspace.id);
  if (isDeepStrictEqual(readJsonCache(file), note)) return;
  ignoring(UNWRITABLE, () => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeDurably(file, JSON.stringify(note));
  });
}

export function forgetWorktree(here: Workspace, id: string): void {
  rmSync(locateNote(findParentWorkspace(here) ?? here, id), { force: true });
}

/**
 * Lists the repository's workspaces: the main checkout's, those of the live worktrees by path, and then those of the
 * removed ones that still have state. `here` is always among them. Runs' sandboxes are not.
 */
export function listRepositoryWorkspaces(here: Workspace): RepositoryWorkspace[] {
  const main = findParentWorkspace(here) ?? here;
  const notes = readNotes(main);
  // Git does not know of a worktree that was moved by hand, and its note does once it has been used there.
  const noted = [...notes.values()].map(({ root }) => root).filter(isInWorktree);
  const others = [...new Set([...listCheckoutRoots(here), ...noted])].filter((root) => root !== here.root);
  const live = [here, ...others.map((root) => toSiblingWorkspace(here, root))]
    .filter((each) => each === here || each.id === main.id || findParentWorkspace(each)?.id === main.id)
    .map((workspace) => ({
      workspace,
      branch: readHeadBranch(workspace.root),
      isMain: workspace.id === main.id,
      isHere: workspace === here,
      hasState: existsSync(stateFiles(workspace).ledger),
    }))
    .sort((a, b) => Number(b.isMain) - Number(a.isMain) || (a.workspace.root < b.workspace.root ? -1 : 1));
  const removed = [...notes].flatMap(([id, note]): RepositoryWorkspace[] => {
    const workspace = { ...here, id, root: note.root, stateDir: join(dirname(here.stateDir), id) };
    if (live.some((each) => each.workspace.id === id) || !existsSync(stateFiles(workspace).ledger)) return [];
    linked.add(workspace);
    const removedMs = note.removedMs ?? Date.now();
    if (note.removedMs === undefined) offerCache(locateNote(main, id), JSON.stringify({ ...note, removedMs }));
    return [{ workspace, branch: note.branch, isMain: false, isHere: false, hasState: true, removedMs }];
  });
  return [...live, ...removed];
}

/** Returns this workspace's folder in each checkout that git knows of, and that has it. */
function listCheckoutRoots(here: Workspace): string[] {
  const [top = here.root, ...others] = listCheckoutTops(here.root);
  return others
    .filter((other) => isLinkedWorktree(other) || (findCheckoutTop(other) === other && !isBare(other)))
    .map((other) => join(other, relative(top, here.root)))
    .filter((root) => isDirectory(root) && !isSandbox(here, root))
    .map((root) => realpathSync.native(root));
}

function isInWorktree(root: string): boolean {
  const top = isDirectory(root) ? findCheckoutTop(root) : undefined;
  return top !== undefined && isLinkedWorktree(top);
}

function isBare(top: string): boolean {
  return /^\s*bare\s*=\s*true/m.test(readIfPresent(join(findGitFolders(top)?.common ?? top, "config")) ?? "");
}

function isSandbox(here: Workspace, root: string): boolean {
  return sandboxHomes(stateHomeOf(here)).some((home) => isInside(home, root));
}

function readNotes(main: Workspace): Map<string, WorktreeNote> {
  const names = ignoring(["ENOENT"], () => readdirSync(stateFiles(main).worktrees)) ?? [];
  const ids = names.filter((name) => /^[\w-]+\.json$/.test(name)).map((name) => basename(name, ".json"));
  return new Map(
    ids.flatMap((id) => {
      const note = readJsonCache<WorktreeNote>(locateNote(main, id));
      return note ? [[id, note]] : [];
    }),
  );
}

function locateNote(main: Workspace, id: string): string {
  return join(stateFiles(main).worktrees, `${id}.json`);
}
