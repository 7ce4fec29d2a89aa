import { setImmediate as nextTurn } from "node:timers/promises";
import { ignoring } from "../../../../shared/errors";
import { listCheckoutTops } from "../../../../shared/location/checkouts";
import { isInside } from "../../../../shared/location/root";
import { groupBy } from "../../../base/support/group-by";
import { withRegistry } from "../../../state/agents/registry";
import { withWorkspace } from "../../../state/context/other-workspace";
import type { Services } from "../../../state/context/services";
import { UNREADABLE } from "../../../state/journal/coverage";
import { PERSON } from "../../../state/journal/ownership";
import { findSeenContent } from "../../../state/journal/seen";
import { updateJournal } from "../../../state/journal/settle";
import { findOwners } from "../../../state/journal/uncommitted";
import { BlobStore } from "../../../storage/workspace/blob-store";
import { resolveCommit } from "../../../storage/workspace/git";
import { createCommittedTest } from "../../../storage/workspace/head-moves";
import { type LeanStats, readLeanStats } from "../../../storage/workspace/lean-stats";
import { toByteString, toSystemPath, toText } from "../../../storage/workspace/names";
import { type Asker, createPartyFinder, type Parties } from "./parties";

/** So many files are looked up without holding up other callers. */
const SLICE = 500;

export interface TouchedFile extends Parties {
  root: string;
  /** A byte string, relative to `root`. */
  path: string;
  /** `unknown` is a file that git does not hold, in a checkout that has no journal. */
  kind: "committed" | "uncommitted" | "ignored" | "unknown";
  /** Undefined if it is deleted, or committed. */
  stats: LeanStats | undefined;
}

/** Takes absolute byte strings, and returns the files by those. */
export async function readTouchedFiles(
  services: Services,
  asker: Asker,
  paths: string[],
): Promise<Map<string, TouchedFile>> {
  const roots = listRoots(services.workspace.root);
  const files = new Map<string, TouchedFile>();
  for (const [found, inside] of groupBy(new Set(paths), (path) => roots.find((root) => isInside(root, path)))) {
    const root = found && toText(found);
    if (!found || !root) continue;
    const relative = inside.map((path) => path.slice(found.length + 1));
    const read = async (there: Services): Promise<TouchedFile[]> => {
      if (there !== services) await updateJournal(there, {});
      return readFromJournal(there, asker, relative);
    };
    const touched = (await withWorkspace(services, root, read)) ?? readFromGit(root, relative);
    for (const [at, file] of touched.entries()) files.set(inside[at] as string, file);
  }
  return files;
}

/** Lists our own workspace and the repository's checkouts, as byte strings. One that lies in another comes before it. */
function listRoots(own: string): string[] {
  return [...new Set([own, ...listCheckoutTops(own)])].map(toByteString).sort((a, b) => b.length - a.length);
}

async function readFromJournal(services: Services, asker: Asker, paths: string[]): Promise<TouchedFile[]> {
  const { root } = services.workspace;
  const store = new BlobStore(services.ledger.files.contents);
  const files: TouchedFile[] = [];
  for (let start = 0; start < paths.length; start += SLICE) {
    if (start > 0) await nextTurn();
    await withRegistry(services, (registry) => {
      const { journal } = registry;
      const findParties = createPartyFinder(registry, asker);
      const slice = paths.slice(start, start + SLICE);
      const owners = findOwners(journal.db, slice);
      for (const path of slice) {
        const kind = owners.has(path)
          ? "uncommitted"
          : findSeenContent(journal, store, path) === null
            ? "ignored"
            : "committed";
        const stats = kind === "committed" ? undefined : readStats(root, path);
        files.push({ root, path, kind, stats, ...findParties(toText(path), owners.get(path) ?? []) });
      }
    });
  }
  return files;
}

function readFromGit(root: string, paths: string[]): TouchedFile[] {
  const isCommitted = createCommittedTest(root, resolveCommit(root, "HEAD"));
  const nobody = { holders: [], owners: [], isHeldByCaller: false };
  return paths.map((path) => {
    if (isCommitted(path)) return { ...nobody, root, path, kind: "committed", stats: undefined };
    return {
      ...nobody,
      root,
      path,
      kind: "unknown",
      stats: readStats(root, path),
      owners: [{ id: PERSON, presence: "gone" }],
    };
  });
}

function readStats(root: string, path: string): LeanStats | undefined {
  return ignoring(UNREADABLE, () => readLeanStats(toSystemPath(root, path)));
}
