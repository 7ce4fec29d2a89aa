// Gives each change that a scan has found its author.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { chooseSuspect } from "../../rules/claims/blame";
import { readStashTimeMs } from "../../storage/workspace/git-folders";
import { toText } from "../../storage/workspace/names";
import { isLockFile } from "../../storage/workspace/package-managers";
import { DRAFT } from "../../storage/workspace/tree-writer";
import type { Registry } from "../agents/registry";
import { wasSetupRunning } from "../context/setup-facts";
import { type NewChange, recordChanges } from "./record";
import { readPendingReversal } from "./reversal";
import { UNKNOWN_CONTENT, writeBase } from "./rows";
import type { FoundChange, JournalScan } from "./scan";
import { type CheckRun, listHolders, listSuspects, type Occasion } from "./suspects";
import { followHead } from "./uncommitted";

/** Git writes a stash's log, and then takes the files away. */
const STASH_TAKES_MS = 1000;

/** `later` are the files that were journalled while the scan ran. */
export function recordScan(
  registry: Registry,
  scan: JournalScan,
  later: string[],
  occasion: Occasion,
  checks: CheckRun[],
): void {
  const { journal } = registry;
  const changes = scan.changes.filter(({ path }) => posix.basename(path) !== DRAFT);
  if (changes.length > 0) recordChanges(registry, changes.map(createAttributor(registry, occasion, checks)));
  if (scan.differences) followHead(registry, scan.differences, new Set(later));
  if (!isDeepStrictEqual(scan.base, scan.earlier)) writeBase(journal, scan.base);
}

function createAttributor(
  registry: Registry,
  occasion: Occasion,
  checks: CheckRun[],
): (found: FoundChange) => NewChange {
  const suspects = listSuspects(registry, occasion, checks);
  const reversal = readPendingReversal(registry.journal.db);
  const written = new Map(reversal?.writes.flatMap(({ root, path, to }) => (root === undefined ? [[path, to]] : [])));
  const stashedAtMs = readStashTimeMs(registry.workspace.root);
  return (found) => {
    const { path, after, hasArrived, fate, changedAtMs } = found;
    if (reversal && written.get(path) === after)
      return { path, cause: reversal.cause, agent: reversal.agent, turn: reversal.turn, before: found.before, after };
    if (occasion.undone?.includes(path))
      return { path, cause: "undo", agent: "", turn: registry.now.wallMs, before: found.before, after };
    const holders = suspects.length > 0 ? listHolders(registry, toText(path), occasion) : [];
    // The setup command adds files and rewrites lock files, while an agent's command may be running too.
    const mayBeSetups =
      (found.before === null || isLockFile(path)) &&
      wasSetupRunning(registry.writer.state, registry.writer.db, changedAtMs);
    const likely = mayBeSetups
      ? suspects.filter(({ writes, names }) => [...writes, ...names].includes(toText(path)))
      : suspects;
    const possible = likely.filter(({ agent }) => (found.author ?? agent) === agent);
    const suspect = chooseSuspect(possible, { ...found, path: toText(path), holders });
    const { agent = "", turn = 0, cause = "outside" } = suspect ?? {};
    // A claim journals each file that exists, so one that the journal never saw is new.
    const before = cause === "claim" && found.before === UNKNOWN_CONTENT ? null : found.before;
    const isStashed = changedAtMs >= stashedAtMs && changedAtMs < stashedAtMs + STASH_TAKES_MS;
    return { path, cause: hasArrived ? "head" : cause, agent, turn, before, after, fate, isStashed };
  };
}
