// One watch for the whole tree and no memory per file, for macOS.
import { type FSWatcher, lstatSync, watch } from "node:fs";
import { join } from "node:path";
import { listAncestors } from "../../storage/workspace/tree";
import type { Observer } from "./protocol";

export function watchRecursively(root: string, observer: Observer): FSWatcher {
  const watcher = watch(root, { recursive: true }, (event, path) => {
    if (!path || liesInIgnoredFolder(observer, path)) return;
    try {
      const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
      // A folder that is moved in brings no events for its files, so it is reported itself.
      if (observer.isIgnored(path, stats?.isDirectory() ?? false) || (stats?.isDirectory() && event === "change"))
        return;
      observer.report({ path, change: !stats ? "removed" : event === "rename" ? "added" : "modified" });
    } catch (error) {
      observer.fail(error);
    }
  });
  return watcher.on("error", observer.fail);
}

/** A watch of a whole tree also hears of what happens in these. */
export function liesInIgnoredFolder(observer: Observer, path: string): boolean {
  return listAncestors(path).some((folder) => observer.isIgnored(folder, true));
}
