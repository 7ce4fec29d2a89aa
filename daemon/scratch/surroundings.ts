// Checks reach outside the workspace: for a package beside it, a hoisted node_modules, or git.
import { copyFileSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ignoring } from "../../shared/errors";
import { isInside } from "../../shared/location/root";
import { git, gitLine } from "../workspace/git";

const MAX_NEIGHBOURS = 2000;

/** Makes the copy's root inside `folder`, with links to the workspace's neighbours around it, and returns it. */
export function mirrorSurroundings(root: string, folder: string): string {
  const repository = gitLine(root, "rev-parse", "--show-toplevel") ?? undefined;
  const top = dirname(repository ?? root);
  const mirrored = (path: string): string => join(folder, "w", relative(top, path));
  if (repository) borrowRepository(repository, mirrored(repository));
  linkSurroundings(root, top, folder);
  return mirrored(root);
}

/** Lays `top` out as `folder`/w, with a real folder for `root` and links to all that is around it. */
export function linkSurroundings(root: string, top: string, folder: string): void {
  const mirrored = (path: string): string => join(folder, "w", relative(top, path));
  mkdirSync(mirrored(root), { recursive: true });
  for (let inner = root; inner !== top; inner = dirname(inner)) {
    const names = ignoring(["EACCES"], () => readdirSync(dirname(inner))) ?? [];
    for (const name of names.slice(0, MAX_NEIGHBOURS)) {
      const path = join(dirname(inner), name);
      if (name !== basename(inner) && name !== ".git" && !isInside(path, folder))
        ignoring(["EEXIST"], () => symlinkSync(path, mirrored(path)));
    }
  }
  const hoisted = packagesAbove(top);
  if (hoisted) symlinkSync(hoisted, join(folder, "node_modules"));
}

/** A repository of the copy's own that reads the real one's objects. Nothing done in it reaches the real one. */
function borrowRepository(repository: string, copy: string): void {
  if (git(repository, "clone", "--quiet", "--shared", "--no-checkout", "--template=", ".", copy).status !== 0) return;
  git(copy, "config", "remote.origin.pushurl", "/dev/null");
  mkdirSync(join(copy, ".git", "info"), { recursive: true });
  for (const file of ["index", "info/exclude"]) {
    const original = resolve(repository, gitLine(repository, "rev-parse", "--git-path", file) ?? "");
    ignoring(["ENOENT", "EISDIR"], () => copyFileSync(original, join(copy, ".git", file)));
  }
}

function packagesAbove(folder: string): string | undefined {
  if (folder === dirname(folder)) return undefined;
  const packages = join(dirname(folder), "node_modules");
  return existsSync(packages) ? packages : packagesAbove(dirname(folder));
}
