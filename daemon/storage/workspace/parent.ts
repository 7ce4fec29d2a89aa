import { dirname, join } from "node:path";
import { findParentWorkspaceRoot } from "../../../shared/location/checkouts";
import { workspaceId } from "../../../shared/location/identity";
import type { Workspace } from "../../../shared/location/workspace";

/** Returns the main checkout's workspace, for a workspace in a linked worktree. */
export function findParentWorkspace(workspace: Workspace): Workspace | undefined {
  const root = findParentWorkspaceRoot(workspace.root);
  return root ? toSiblingWorkspace(workspace, root) : undefined;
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
