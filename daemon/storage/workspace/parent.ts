import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { workspaceId } from "../../../shared/location/identity";
import { isLinkedWorktree } from "../../../shared/location/root";
import type { Workspace } from "../../../shared/location/workspace";
import { findCheckoutTop } from "./git";
import { findGitFolders } from "./git-folders";

/**
 * Returns the main checkout's workspace, for a workspace in a linked worktree. A bare repository has no such checkout,
 * so its own folder names the state that its worktrees share. It does not start git.
 */
export function findParentWorkspace(workspace: Workspace): Workspace | undefined {
  const top = findCheckoutTop(workspace.root);
  const common = top && isLinkedWorktree(top) ? findGitFolders(top)?.common : undefined;
  if (!top || !common) return undefined;
  const root = join(basename(common) === ".git" ? dirname(common) : common, relative(top, workspace.root));
  return existsSync(root) ? toSiblingWorkspace(workspace, realpathSync.native(root)) : undefined;
}

/**
 * Returns the workspace of another root, with its state beside this one's. Only its ledger can be used: the socket is
 * not its own.
 */
export function toSiblingWorkspace(workspace: Workspace, root: string): Workspace {
  const workspacesDir = dirname(workspace.stateDir);
  const id = workspaceId(root, workspacesDir);
  return { ...workspace, root, id, stateDir: join(workspacesDir, id) };
}
