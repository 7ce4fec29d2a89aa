// Runs in the files worker. What a recorded path also rests on: the links that it leads through, and its packages.
import { readlinkSync } from "node:fs";
import { basename, dirname, join, normalize, resolve } from "node:path";
import { ignoring } from "../../../shared/errors";
import { realPathOfFuture } from "../../../shared/location/home";
import { isInside } from "../../../shared/location/root";
import { isFile } from "../../base/support/files";
import { memoize } from "../../base/support/memoize";
import { isLink, readStats } from "./marks";

/** Returns a function that gives a path as it was written, followed by its real path if that differs. */
export function createLinkResolver(): (path: string) => string[] {
  const findFolder = memoize(realPathOfFuture);
  return memoize((given) => {
    const path = normalize(given).replace(/(.)\/$/, "$1");
    const inFolder = join(findFolder(dirname(path)), basename(path));
    const stats = readStats(inFolder);
    return [...new Set([path, stats && isLink(stats) ? realPathOfFuture(inFolder) : inFolder])];
  });
}

/** Returns a function that lists the links in `root` on the way to a path. Any of them may be made to lead elsewhere. */
export function createLinkLister(root: string): (path: string) => string[] {
  const known = new Map<string, string[]>();
  const listLinks = (path: string): string[] => {
    if (path === root || !isInside(root, path)) return [];
    if (known.has(path)) return known.get(path) as string[];
    // Links may lead in a circle.
    known.set(path, []);
    const stats = readStats(path);
    const target = stats && isLink(stats) ? ignoring(["ENOENT", "EINVAL"], () => readlinkSync(path)) : undefined;
    const link = target === undefined ? "" : join(realPathOfFuture(dirname(path)), basename(path));
    const own = target === undefined ? [] : [link, ...listLinks(resolve(dirname(link), target))];
    const links = [...listLinks(dirname(path)), ...own];
    known.set(path, links);
    return links;
  };
  return listLinks;
}

/** Returns a function that lists each package.json between a module and `root`. Node reads those without `node:fs`. */
export function createManifestLister(root: string): (path: string) => string[] {
  const listAbove = memoize((folder: string): string[] => {
    if (folder === root || !isInside(root, folder)) return [];
    return [join(folder, "package.json")].filter(isFile).concat(listAbove(dirname(folder)));
  });
  return (path) => (/\.[cm]?[jt]sx?$/.test(path) ? listAbove(dirname(path)) : []);
}
