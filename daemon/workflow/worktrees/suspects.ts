// Tells, without a merge, which other checkouts an edit may conflict with: only those that changed the same file.
import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { codeOf } from "../../../shared/errors";
import { runGitAsync } from "../../storage/workspace/git";
import { toSystemPath } from "../../storage/workspace/names";
import { toParentFolder } from "../../storage/workspace/tree";
import type { Checkout } from "./checkouts";
import { mapFewAtOnce } from "./merger";

/** Past these, merging is cheaper than looking. */
const MAX_PATHS = 50;
const MAX_HASHED_BYTES = 1_000_000;
const MAX_REMEMBERED = 1000;

/** What git has at a path. A folder's id does not matter. */
type Entry = { type: string; id: string } | undefined;

/** By two commits' ids. Empty if they share none. */
const mergeBases = new Map<string, string>();

/** Returns those of `others` that may conflict with `own` over these paths, which are byte strings from the top. */
export async function findSuspects(
  own: Checkout,
  others: Checkout[],
  paths: string[],
  signal: AbortSignal,
): Promise<Checkout[]> {
  const ask = async (args: string[], input?: string): Promise<string> => {
    const options = { signal, input: input === undefined ? undefined : Buffer.from(input, "latin1") };
    return (await runGitAsync(options, own.top, args)).stdout.toString("latin1");
  };
  const findBase = async (head: string | null): Promise<string> => {
    if (!head || !own.head || head === own.head) return (own.head && head) ?? "";
    const base = mergeBases.get(own.head + head) ?? (await ask(["merge-base", own.head, head])).trim();
    if (mergeBases.size >= MAX_REMEMBERED) mergeBases.clear();
    if (base) mergeBases.set(own.head + head, base);
    return base;
  };
  const heads = [...new Set(others.map(({ head }) => head))];
  const bases = await mapFewAtOnce(heads, findBase);
  const baseOf = ({ head }: Checkout): string => bases[heads.indexOf(head)] ?? "";
  const related = others.filter(baseOf);
  if (paths.length > MAX_PATHS || paths.some((path) => /[\r\n]/.test(path))) return related;

  // A new file may lie in a folder that the other side has renamed.
  const probes = [...new Set([...paths, ...paths.map(toParentFolder)])].filter(Boolean);
  const suspects = await mapFewAtOnce([...new Set(related.map(baseOf))], async (base) => {
    const readEntries = async (some: string[]): Promise<Entry[]> => {
      const answer = await ask(["cat-file", "--batch-check"], some.map((path) => `${base}:${path}\n`).join(""));
      return answer.split("\n").map((line) => /^(?<id>\w+) (?<type>\w+) \d+$/.exec(line)?.groups as Entry);
    };
    const entries = await readEntries(probes);
    // A new file may be an old one under another name.
    const hasNew = paths.some((path) => !entries[probes.indexOf(path)]);
    const listing = hasNew ? await ask(["diff-index", "--name-only", "--diff-filter=D", "-z", base]) : "";
    const removed = listing.split("\0").filter(Boolean);
    const sharing = related.filter((other) => baseOf(other) === base);
    if (removed.length > MAX_PATHS) return sharing;
    const earlier = removed.length > 0 ? await readEntries(removed) : [];
    const isFolderOnly = (path: string): boolean => !paths.includes(path);
    return sharing.filter(
      ({ top }) =>
        probes.some((path, at) => (entries[at] || !isFolderOnly(path)) && !isUnchanged(top, path, entries[at])) ||
        removed.some((path, at) => !isUnchanged(top, path, earlier[at])),
    );
  });
  return suspects.flat();
}

/** Whether the checkout surely has this at the path. A file that git converts, or a link, may seem changed. */
function isUnchanged(top: string, path: string, entry: Entry): boolean {
  try {
    const file = toSystemPath(top, path);
    const stats = lstatSync(file);
    if (entry?.type === "tree") return stats.isDirectory();
    if (!entry || !stats.isFile() || stats.size > MAX_HASHED_BYTES) return false;
    const hash = createHash(entry.id.length === 40 ? "sha1" : "sha256");
    return hash.update(`blob ${stats.size}\0`).update(readFileSync(file)).digest("hex") === entry.id;
  } catch (error) {
    return !entry && codeOf(error) === "ENOENT";
  }
}
