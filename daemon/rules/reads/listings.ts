// An entry of `listed` is a folder, or `folder/*.a|.b` if only the names with those endings count.
import { join } from "node:path";

export function toListing(folder: string, endings: string[]): string {
  return join(folder, `*${endings.join("|")}`);
}

export function parseListing(listing: string): { folder: string; endings: string[] } {
  const [, folder = listing, endings = ""] = /^(.+)\/\*(\.[^/]+)$/s.exec(listing) ?? [];
  return { folder, endings: endings.split("|") };
}

export function hasEnding(name: string, endings: string[]): boolean {
  return endings.some((ending) => name.endsWith(ending));
}
