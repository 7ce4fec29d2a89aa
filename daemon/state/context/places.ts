// Runs a call in the repository's other workspaces, and says which one a row is from.
import { resolve } from "node:path";
import { UserError } from "../../../shared/errors";
import { realPathOfFuture } from "../../../shared/location/home";
import type { Place } from "../../../shared/schemas/doctor";
import { nameSome, oneLine } from "../../../shared/text";
import { type Call, getCallerFolder } from "./call";
import { withWorkspace } from "./other-workspace";
import { listRepositoryWorkspaces, type RepositoryWorkspace } from "./repository-workspaces";
import { Services } from "./services";

export interface PlacedWorkspace extends RepositoryWorkspace {
  place: Place;
}

/** Lists the repository's workspaces, live and removed. A sandbox, or an audit against a base, has only itself. */
export function listPlaces({ workspace: here, target }: Services): PlacedWorkspace[] {
  const all = listRepositoryWorkspaces(here).filter(({ isHere }) => isHere || target.kind === "workspace");
  const roots = all.map(({ workspace }) => workspace.root);
  return all.map((each) => {
    const { workspace, branch, isHere, removedMs } = each;
    const [{ id, root: path }, is_removed] = [workspace, removedMs !== undefined];
    return { ...each, place: { id, name: nameCheckout(path, roots), path, branch, is_here: isHere, is_removed } };
  });
}

export function listLivePlaces(services: Services): PlacedWorkspace[] {
  return listPlaces(services).filter(({ place }) => !place.is_removed);
}

/** Returns the shortest end of a path that none of the others has. */
export function nameCheckout(top: string, tops: string[]): string {
  const parts = top.split("/").slice(1);
  const ends = parts.map((_, at) => parts.slice(-1 - at).join("/"));
  return ends.find((end) => !tops.some((other) => other !== top && other.endsWith(`/${end}`))) ?? top;
}

/** Returns the workspace that an id, a name, a branch or a path means: a live one, or else the last that was removed. */
export function selectPlace(call: Call, word: string): PlacedWorkspace {
  const toAge = ({ removedMs }: PlacedWorkspace): number => (removedMs === undefined ? -Infinity : -removedMs);
  const all = listPlaces(call.services).sort((a, b) => toAge(a) - toAge(b) || 0);
  const folder = realPathOfFuture(resolve(getCallerFolder(call), word));
  const found =
    all.find(({ place }) => place.id === word || place.name === word) ??
    all.find(({ place }) => place.branch === word) ??
    all.find(({ place }) => place.path === folder);
  if (found) return found;
  throw new UserError(
    "not_found",
    `this repository has no worktree ${JSON.stringify(oneLine(word, 200))}`,
    `Give its name, branch or path. The names: ${nameSome([...new Set(all.map(({ place }) => place.name))])}.`,
  );
}

/** Runs `work` as the same caller in that workspace. Returns undefined if it has no state. */
export async function withPlace<T>(
  call: Call,
  { workspace, place }: PlacedWorkspace,
  work: (there: Call) => Promise<T>,
): Promise<T | undefined> {
  if (place.is_here) return work(call);
  if (!place.is_removed) return withWorkspace(call.services, workspace.root, (services) => work({ ...call, services }));
  const { externalKey, log, workers } = call.services;
  const services = new Services(workspace, externalKey, { log, workers });
  try {
    return await work({ ...call, services });
  } finally {
    await services.close();
  }
}

/** As `withPlace`, for a workspace that the caller has named. Relative paths start from its root. */
export async function withNamedPlace<T>(
  call: Call,
  named: PlacedWorkspace,
  work: (there: Call) => Promise<T>,
): Promise<T> {
  const { path, name } = named.place;
  const result = await withPlace({ ...call, caller: { ...call.caller, cwd: path } }, named, work);
  if (result !== undefined) return result;
  const hint = "If you mean one that was removed from there, give its id. See it: plan-auditor changes list";
  throw new UserError("not_found", `no agent or command has run in the worktree ${name}`, hint);
}

/**
 * Reads from each workspace that has state. Another one whose state cannot be used is left out, so that it hides none
 * of the rest. `status` names it.
 */
export async function readEachPlace<T>(
  call: Call,
  places: PlacedWorkspace[],
  read: (there: Call, place: Place) => Promise<T>,
): Promise<{ place: Place; found: T }[]> {
  const results: { place: Place; found: T }[] = [];
  for (const each of places) {
    const { place } = each;
    const found = await withPlace(call, each, (there) => read(there, place)).catch((error: unknown) => {
      if (place.is_here || !(error instanceof UserError) || call.signal.aborted) throw error;
      call.services.log.warn({ err: error, worktree: place.path }, "worktree not read");
    });
    if (found !== undefined) results.push({ place, found });
  }
  return results;
}
