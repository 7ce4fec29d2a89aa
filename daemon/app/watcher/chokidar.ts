import { lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import type { Observer } from "./protocol";
import { liesInIgnoredFolder } from "./recursive";

/** Resolves once the tree is watched. */
export function watchWithChokidar(root: string, observer: Observer, platform: NodeJS.Platform): Promise<FSWatcher> {
  const isRecursive = platform === "darwin";
  const watcher = watch(root, {
    backend: isRecursive ? "native-recursive" : "native",
    atomic: false,
    followSymlinks: false,
    ignoreInitial: true,
    // chokidar asks twice, the second time with the stats.
    ignored: (path, stats) => stats !== undefined && observer.isIgnored(relative(root, path), stats.isDirectory()),
  });
  // chokidar passes over a change that keeps the modification time, such as chmod, which makes a proof stale too.
  const reportMetadataChange = (path: string): void => {
    if (liesInIgnoredFolder(observer, path) || observer.isIgnored(path, false)) return;
    try {
      const stats = lstatSync(join(root, path));
      if (stats.isFile() && stats.ctimeMs !== stats.mtimeMs) observer.report({ path, change: "modified" });
    } catch (error) {
      observer.fail(error);
    }
  };
  watcher.on("add", (path) => observer.report({ path: relative(root, path), change: "added" }));
  watcher.on("change", (path) => observer.report({ path: relative(root, path), change: "modified" }));
  watcher.on("unlink", (path) => observer.report({ path: relative(root, path), change: "removed" }));
  watcher.on("raw", (event, name, details) => {
    // Only inotify has a queue that overflows.
    if (!isRecursive) observer.countEvent();
    // `watchedPath` is a folder. FSEvents merges a file's recent events, so there a chmod may come as "rename".
    const { watchedPath } = details as { watchedPath: string };
    if (name && (event === "change" || isRecursive)) reportMetadataChange(relative(root, join(watchedPath, name)));
  });
  watcher.on("error", (error) => observer.fail(error));
  return new Promise((resolve) => watcher.on("ready", () => resolve(watcher)));
}
