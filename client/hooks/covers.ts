// Which workspaces a hook may act in. One in the user's own settings runs in every project, also in a clone that nobody
// has read, so it decides by the state folder alone, and starts no program.
import { realpathSync } from "node:fs";
import { HOSTS, type Host } from "../../shared/choices";
import { nameRepository } from "../../shared/location/checkouts";
import { hasOperatorsSeal } from "../../shared/location/earlier-seals";
import { type Environment, stateHome } from "../../shared/location/home";
import { BY_PERSON, Marks } from "../../shared/location/marks";
import { findRoot, isDirectory } from "../../shared/location/root";

export interface Placement {
  /** The conversation's workspace, whatever the payload says. */
  dir: string | undefined;
  /** The hook acts only in this workspace, and in its like in the repository's other checkouts. */
  within: string | undefined;
  /** The hook lies in this host's user-level settings, and acts in the repositories whose `hooks install` needs it. */
  installedFor: Host | undefined;
  /** It acts in those in which the person has sealed a plan. */
  isForUser: boolean;
}

export const FOR_USER: Placement = { dir: undefined, within: undefined, installedFor: undefined, isForUser: true };

/** It is asked of each workspace before the hook touches it. */
export function covers({ within, installedFor, isForUser }: Placement, root: string, env: Environment): boolean {
  const home = stateHome(env);
  const marks = new Marks(root, home);
  if (marks.read("uninstalled") !== undefined) return false;
  if (within !== undefined)
    return isDirectory(within) && nameRepository(realpathSync.native(within)) === nameRepository(root);
  if (installedFor === undefined && !isForUser) return true;
  if (installedFor !== undefined && marks.read(installedFor)) return true;
  if (!isForUser) return false;
  const sealed = marks.read("sealed");
  return sealed === undefined ? hasOperatorsSeal(root, home) : sealed === BY_PERSON;
}

/** Whether a plan that the person sealed, or hooks that were installed here, let us look at the workspace unasked. */
export function isSupervisedByChoice(root: string, env: Environment): boolean {
  const marks = new Marks(root, stateHome(env));
  const hasHooks = marks.read("uninstalled") === undefined && HOSTS.some((host) => marks.read(host) !== undefined);
  return hasHooks || covers(FOR_USER, root, env);
}

/** Whether a hook that has failed is to say so. A user-level one keeps quiet in a folder that is none of its business. */
export function mayWarnIn(folder: string | undefined, placement: Placement, env: Environment): boolean {
  if (placement.installedFor === undefined) return true;
  try {
    return covers(placement, findRoot(undefined, folder && isDirectory(folder) ? folder : process.cwd(), env), env);
  } catch {
    return true;
  }
}
