// Any folder may be submitted, so a bundle's folder may hold the project's own files too.
import { lstatSync, opendirSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { ignoring } from "../../shared/errors";
import { CONTROL_DIR, isInside } from "../../shared/location/root";
import { git } from "../workspace/git";
import { BUNDLE_FILES } from "./bundle/bundle";

const DOCUMENT = /\.(md|markdown|txt|mmd|png|jpe?g|gif|webp|bmp|svg)$/i;
/** An image that no revision came to show, and what macOS leaves in any folder. */
const LEFT_BY_THE_PLAN = /^assets\/[^/]+\.(png|jpe?g|gif|webp|bmp)$|(^|\/)\.DS_Store$/i;
const OWN_FILES: string[] = Object.values(BUNDLE_FILES);
const MAX_ENTRIES = 1000;

/** Whether writing `path` is work on the plan, and not on the project. Both are real paths. */
export function isPlanMaterial(root: string, folder: string, path: string): boolean {
  if (!isInside(folder, path)) return false;
  return isDedicated(root, folder) || isDocument(relative(folder, path));
}

/** Whether a workspace-relative path lies where bundles usually do. */
export function isInSomeBundle(path: string): boolean {
  return isInside(join(CONTROL_DIR, "plans"), dirname(dirname(path)));
}

export interface CleanupRequest {
  root: string;
  bundle: string;
  /** The images that its revisions showed. */
  images: string[];
  /** The bundles of the plans that are still open. */
  others: string[];
}

/** Removes the bundle's folder, or says why it stays. It runs in a worker. */
export function removeBundle({ root, bundle, images, others }: CleanupRequest): { kept?: string } {
  const folder = resolve(root, bundle);
  const real = ignoring(["ENOENT", "ENOTDIR"], () => realpathSync(folder));
  if (real === undefined) return {};
  const isFile = (name: string): boolean => lstatSync(join(folder, name), { throwIfNoEntry: false })?.isFile() === true;
  if (real !== folder) return { kept: "it is now reached through a symbolic link" };
  if (isInside(folder, join(root, CONTROL_DIR, "plans"))) return { kept: "it holds more than this plan" };
  if (others.some((other) => isInside(folder, resolve(root, other)))) return { kept: "another open plan is in it" };
  if (!lstatSync(folder).isDirectory() || !isFile(BUNDLE_FILES.markdown) || !isFile(BUNDLE_FILES.manifest))
    return { kept: "it no longer holds plan.md and plan.json" };
  const foreign = findForeign(root, folder, new Set([...OWN_FILES, ...images.map((name) => join(name))]));
  if (foreign !== undefined) return { kept: `it also holds ${foreign}` };
  rmSync(folder, { recursive: true, force: true });
  return {};
}

function findForeign(root: string, folder: string, own: Set<string>): string | undefined {
  const isOurs = isDedicated(root, folder);
  const pending = [folder];
  for (let seen = 0, next = pending.pop(); next !== undefined; next = pending.pop()) {
    const listing = opendirSync(next);
    try {
      for (let entry = listing.readSync(); entry; entry = listing.readSync()) {
        const path = relative(folder, join(next, entry.name));
        if (++seen > MAX_ENTRIES) return `over ${MAX_ENTRIES} files`;
        if (entry.name === ".git") return path;
        if (entry.isDirectory()) pending.push(join(folder, path));
        else if (!isOurs && !own.has(path) && !LEFT_BY_THE_PLAN.test(path)) return path;
      }
    } finally {
      listing.closeSync();
    }
  }
  if (isOurs) return undefined;
  const tracked = git(folder, "ls-files", "-z");
  const paths = tracked.status === 0 ? tracked.stdout.toString().split("\0") : [];
  return paths.find((path) => path !== "" && !own.has(path));
}

function isDedicated(root: string, folder: string): boolean {
  return isInside(join(root, CONTROL_DIR, "plans"), dirname(folder));
}

function isDocument(path: string): boolean {
  return OWN_FILES.includes(path) || DOCUMENT.test(path);
}
