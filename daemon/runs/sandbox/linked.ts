// Runs in the copies worker. Installed packages that are too many to copy are links to the user's own.
import { lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { isDirectory, isInside } from "../../../shared/location/root";
import { visitFiles } from "../../workspace/list-files";
import { GONE, systemPath, toText } from "../../workspace/names";
import { type Entry, entriesOf, listIgnored, natureOf, withoutDependencies } from "../../workspace/tree";

/** The first few of the user's own installed files that have been written since then, through the sandbox or not. */
export function findLinkedWrites({
  root,
  origin,
  sinceMs,
}: {
  root: string;
  origin: string;
  sinceMs: number;
}): string[] {
  const written: string[] = [];
  const listed: Entry[] = [];
  // A pattern such as "venv/" does not ignore a link.
  visitFiles(root, (path, stats) => listed.push({ path, kind: stats.isSymbolicLink() ? "link" : "file" }));
  const entries = [...listed.filter(({ kind }) => kind === "link"), ...listIgnored(root, withoutDependencies(listed))];
  const pending = entries.flatMap((entry) => linkedFolders(root, origin, entry));
  for (let path = pending.pop(); path !== undefined && written.length < LIMITS.listedItems; path = pending.pop()) {
    for (const entry of entriesOf(root, path)) {
      if (entry.kind === "folder" && natureOf(root, entry.path) !== "cache") pending.push(entry.path);
      const stats = entry.kind === "file" ? ignoring(GONE, () => lstatSync(systemPath(root, entry.path))) : undefined;
      // Not ctime, which moves when a package manager links the same file into another project.
      if (stats && stats.mtimeMs >= sinceMs) written.push(toText(entry.path));
    }
  }
  return written;
}

function linkedFolders(root: string, origin: string, { path, kind }: Entry): string[] {
  const isPackage = /(^|\/)node_modules(\/|$)/.test(path);
  if (kind === "folder")
    return isPackage && /(node_modules|\/@[^/]+)$/.test(path)
      ? entriesOf(root, path).flatMap((inner) => linkedFolders(root, origin, inner))
      : [];
  const full = join(root, toText(path));
  const isLinked = kind === "link" && isDirectory(full) && isInside(origin, realpathSync(full));
  return isLinked && (isPackage || natureOf(root, path) === "environment") ? [path] : [];
}
