// Merged files have no installed packages. So they are laid over a copy of a checkout that has them: the source.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { UserError } from "../../../shared/errors";
import { isInside } from "../../../shared/location/root";
import { nameSome } from "../../../shared/text";
import { SUBMODULE } from "../../storage/workspace/git-objects";
import { toByteString, toText } from "../../storage/workspace/names";
import { isLockFile, isManifest } from "../../storage/workspace/package-managers";
import { classifyFolder, listAncestors, listEntries, toParentFolder } from "../../storage/workspace/tree";
import type { Capture } from "./capture";
import { describeLeftOut } from "./list";
import { mapFewAtOnce } from "./merger";
import type { Workbench } from "./workbench";

/** A file that the merge has otherwise than a checkout. Its path is a byte string, from the top. */
export interface Difference {
  path: string;
  isRemoved: boolean;
  isSubmodule: boolean;
}

export interface Candidate {
  /** The workspace's folder, as a byte string from the top. */
  prefix: string;
  hasPackages: boolean;
  differences: Difference[];
  /** Describes the others' work that a copy of this checkout would lack. */
  gaps: string[];
}

/** Returns the checkout that suits the members' merge best. Throws if a copy of none would be true to it. */
export async function chooseSource(
  bench: Workbench,
  all: Capture[],
  members: Capture[],
  merge: string,
): Promise<Capture> {
  const usable = all.filter(({ checkout }) => existsSync(checkout.root));
  const candidates = await mapFewAtOnce(usable, async (capture) => {
    const { top, root } = capture.checkout;
    const prefix = toByteString(relative(top, root));
    const gaps = members.filter((member) => member !== capture && member.leftOut.length > 0).map(describeLeftOut);
    const differences = await listDifferences(bench, capture.commit, merge);
    return { capture, prefix, hasPackages: hasPackages(top, prefix), differences, gaps };
  });
  const best = pickCandidate(candidates);
  const obstacle = best ? findObstacle(best) : "no checkout has the workspace's folder";
  if (!best || obstacle) throw new UserError("environment_fault", obstacle ?? "");
  return best.capture;
}

/** Of two that suit equally, it picks the earlier. */
export function pickCandidate<T extends Candidate>(candidates: T[]): T | undefined {
  const canHavePackages = candidates.some(({ hasPackages }) => hasPackages);
  const countManifests = (each: T): number => listOwnFiles(each, isManifest).length;
  return candidates
    .filter(({ hasPackages }) => hasPackages || !canHavePackages)
    .sort(
      (a, b) =>
        Number(Boolean(findObstacle(a))) - Number(Boolean(findObstacle(b))) || countManifests(a) - countManifests(b),
    )[0];
}

/** Says why checks in a copy of this checkout would not tell how the merged files do. */
export function findObstacle(candidate: Candidate): string | undefined {
  const { hasPackages, differences, gaps } = candidate;
  const submodules = differences.flatMap(({ path, isSubmodule }) => (isSubmodule ? toText(path) : []));
  const locks = hasPackages ? listOwnFiles(candidate, isLockFile) : [];
  if (gaps[0]) return gaps[0];
  if (submodules.length > 0)
    return `the merge moves the submodule ${nameSome(submodules)}, and no checkout can lend it`;
  if (locks.length === 0) return undefined;
  return `no checkout has installed the packages of the merged ${nameSome(locks)}. Install them in the worktree that changed it. If several did, merge one into the other first`;
}

export async function listDifferences(bench: Workbench, from: string, to: string): Promise<Difference[]> {
  const options = ["-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const listing = await bench.read(bench.home, "diff-tree", ...options, from, to);
  return [...listing.matchAll(/:(\d+) (\d+) \w+ \w+ (\w)\0([^\0]+)\0/g)].map(([, , mode, change, path = ""]) => ({
    path,
    isRemoved: change === "D",
    isSubmodule: mode === SUBMODULE,
  }));
}

/** Lists the differing files of one kind that lie in the workspace, or in a folder above it. */
function listOwnFiles({ prefix, differences }: Candidate, isOfKind: (path: string) => boolean): string[] {
  const isOwn = (folder: string): boolean =>
    isInside(`/${folder}`, `/${prefix}`) || isInside(`/${prefix}`, `/${folder}`);
  return differences.flatMap(({ path }) => (isOfKind(path) && isOwn(toParentFolder(path)) ? toText(path) : []));
}

/** A link to another checkout's packages does not count, nor a node_modules that holds only a tool's cache. */
function hasPackages(top: string, prefix: string): boolean {
  const entries = [...new Set(["", ...listAncestors(prefix), prefix])].flatMap((folder) => listEntries(top, folder));
  return entries.some(({ path, kind }) => {
    const nature = kind === "folder" && classifyFolder(top, path);
    const isFilled = (): boolean => listEntries(top, path).some((inner) => inner.path[path.length + 1] !== ".");
    return nature === "environment" || (nature === "packages" && isFilled());
  });
}
