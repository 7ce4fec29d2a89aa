import { dirname, join } from "node:path";
import { workspaceId } from "../../shared/location/identity";
import type { Workspace } from "../../shared/location/workspace";
import { parentWorkspaceRoot } from "./git";

/** For a workspace in a linked worktree, where the main checkout and its state are. */
export function parentWorkspace(workspace: Workspace): Workspace | undefined {
  const root = parentWorkspaceRoot(workspace.root);
  if (!root) return undefined;
  const workspacesDir = dirname(workspace.stateDir);
  const id = workspaceId(root, workspacesDir);
  return { ...workspace, root, id, stateDir: join(workspacesDir, id) };
}
