// The journal covers the files of the fingerprint, and the plans, settings and policies. Paths are byte strings.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { CONTROL_DIR } from "../../../shared/location/root";
import { describeFile } from "../../storage/workspace/file-content";
import type { IndexedFile } from "../../storage/workspace/file-table";
import { runGit } from "../../storage/workspace/git";
import { ALWAYS_IGNORED, IgnoreRules } from "../../storage/workspace/ignore-rules";
import { toSystemPath, toText } from "../../storage/workspace/names";

const CONTROL_FOLDERS = [CONTROL_DIR, `${CONTROL_DIR}/plans`, `${CONTROL_DIR}/policies`];
export const UNREADABLE = ["ENOENT", "ENOTDIR", "ELOOP", "EACCES", "ENAMETOOLONG"];

export function isControlPath(path: string): boolean {
  return path.startsWith(`${CONTROL_DIR}/`);
}

export function scanControlFiles(root: string): IndexedFile[] {
  const listFolder = (folder: string): string[] =>
    (ignoring(UNREADABLE, () => readdirSync(`${root}/${folder}`, "latin1")) ?? []).map((name) => `${folder}/${name}`);
  return CONTROL_FOLDERS.flatMap(listFolder).flatMap((path) => {
    const content = isControlFile(path) ? describeFile(root, path) : undefined;
    return content ? { path, content, changedAtMs: readChangeTimeMs(root, path) } : [];
  });
}

/** Whether the journal covers this one file, which need not exist. It lists no other. */
export function isCovered(root: string, path: string): boolean {
  if (isControlPath(path)) return isControlFile(path);
  const names = path.split("/");
  if (names.includes(".git")) return false;
  const file = `${root}/${toText(path)}`;
  const top = findCheckoutTop(posix.dirname(file));
  const asks = (...args: string[]): number | null => (top ? runGit(top, ...args).status : null);
  const status = asks("check-ignore", "--quiet", "--no-index", file);
  if (status === 1 && !names.some((name) => ALWAYS_IGNORED.includes(name))) return true;
  // Git has no say in a workspace that an outer repository ignores.
  const isGitsWord =
    (status === 0 || status === 1) &&
    (existsSync(`${root}/.git`) || asks("check-ignore", "--quiet", "--no-index", root) !== 0);
  if (isGitsWord) return asks("--literal-pathspecs", "ls-files", "--error-unmatch", "--", file) === 0;
  return seemsCovered(root, path);
}

/** The same by the .gitignore files alone. It starts no git, and so overlooks tracked files and other excludes. */
export function seemsCovered(root: string, path: string): boolean {
  if (isControlPath(path)) return isControlFile(path);
  const [names, rules] = [path.split("/"), new IgnoreRules(root)];
  return !names.some((_, at) => rules.ignores(names.slice(0, at + 1).join("/"), at < names.length - 1));
}

/** Returns when a file last changed. Removing one leaves its time on the folder that it was in. */
export function readChangeTimeMs(root: string, path: string): number {
  const stats = ignoring(UNREADABLE, () => lstatSync(toSystemPath(root, path), { throwIfNoEntry: false }));
  return stats?.ctimeMs ?? (path === "." ? 0 : readChangeTimeMs(root, posix.dirname(path)));
}

/** Whether the control files are reached through a link, where no watch sees them. */
export function hasLinkedControlFolder(root: string): boolean {
  return CONTROL_FOLDERS.some((folder) =>
    ignoring(UNREADABLE, () => lstatSync(`${root}/${folder}`, { throwIfNoEntry: false })?.isSymbolicLink()),
  );
}

export function isControlFile(path: string): boolean {
  return CONTROL_FOLDERS.includes(posix.dirname(path)) && /\.(json|toml)$/i.test(path);
}
