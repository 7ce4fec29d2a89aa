// Which workspaces a hook may act in. One in the user's own settings runs in every project.
import { realpathSync } from "node:fs";
import { nameRepository } from "../../shared/location/checkouts";
import type { Environment } from "../../shared/location/home";
import { isDirectory } from "../../shared/location/root";

export interface Placement {
  /** The conversation's workspace, whatever the payload says. */
  dir: string | undefined;
  /** The hook acts only in this workspace, and in its like in the repository's other checkouts. */
  within: string | undefined;
  /** The hook was installed for all of the user's repositories. */
  isForUser: boolean;
}

/** It is asked of each workspace before the hook touches it. */
export function covers({ within }: Placement, root: string, _env: Environment): boolean {
  if (within === undefined) return true;
  return isDirectory(within) && nameRepository(realpathSync.native(within)) === nameRepository(root);
}
