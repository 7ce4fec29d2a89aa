// Brings the journal up to date with the files. A scan comes before and after each command that may write, so the tools
// that are open when a change is first seen are the ones that can have made it.
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../../shared/errors";
import { readFullAuditor } from "../../../shared/full-auditor";
import { COARSE_MS } from "../../rules/claims/blame";
import { DryLedger } from "../../storage/ledger/dry-ledger";
import { stampHeadMark } from "../../storage/workspace/head-moves";
import { type Registry, withRegistry } from "../agents/registry";
import type { Call } from "../context/call";
import { isRemovedWorktree, recordWorktree } from "../context/repository-workspaces";
import type { Services } from "../context/services";
import { recordOpenEdits } from "./edits";
import { type Footing, scanTouched } from "./quick-scan";
import { recordScan } from "./record-scan";
import { readBase, readLastId, selectRows } from "./rows";
import type { JournalScan } from "./scan";
import { type CheckRun, isBeginning, listSuspects, type Occasion } from "./suspects";

const MAX_TRIES = 3;

const lastScans = new WeakMap<Services, Promise<unknown>>();
/** Set only once a scan is recorded. So if one fails, and the touched paths go with it, the next looks at every file. */
const footings = new WeakMap<Services, Footing & { headStamp: string }>();
/** Those whose last scan relied on the watcher, which misses a write through a memory map or from another folder. */
const relyingOnWatcher = new WeakSet<Services>();
const checkRuns = new WeakMap<Services, CheckRun[]>();

/** Records what running tools have changed so far, and what the watcher has missed. If it scans, it scans every file. */
export function settleJournal(services: Services): Promise<void> {
  return inTurn(services, () => scanUntilRecorded(services, undefined));
}

/** Saves the uncommitted files, and records what has changed. Where the watcher can name them, it scans no others. */
export function updateJournal(services: Services, occasion: Occasion): Promise<void> {
  return inTurn(services, () => scanUntilRecorded(services, occasion));
}

/** Runs our own checks in the workspace. What they write is nobody's, even if an agent's command started them. */
export async function withChecksUnattributed<T>({ services, caller }: Call, run: () => Promise<T>): Promise<T> {
  await settleJournal(services);
  const own = { fromMs: services.clock.now().wallMs, caller: caller.agent };
  checkRuns.set(services, [...(checkRuns.get(services) ?? []), own]);
  try {
    return await run();
  } finally {
    await settleJournal(services);
    checkRuns.set(services, checkRuns.get(services)?.filter((other) => other !== own) ?? []);
  }
}

/** Lists our checks that run in this process, and the full audit's, which has a process of its own. */
function listCheckRuns(services: Services): CheckRun[] {
  const { running, waiters = [] } = readFullAuditor(services.workspace) ?? {};
  const callers = [undefined, ...waiters.map(({ agent }) => agent)];
  return [
    ...(checkRuns.get(services) ?? []),
    ...(running ? callers.map((caller) => ({ fromMs: running.sinceMs, caller })) : []),
  ];
}

/** Runs one scan at a time. One that fails stops nobody: the tools stay noted, and the next scan makes up for it. */
function inTurn(services: Services, scan: () => Promise<void>): Promise<void> {
  if (services.target.kind !== "workspace" || services.ledger instanceof DryLedger) return Promise.resolve();
  const done = (lastScans.get(services) ?? Promise.resolve()).then(scan).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    services.log.warn({ err: error }, "changes not journalled");
  });
  lastScans.set(services, Promise.allSettled([done]));
  return done;
}

async function scanUntilRecorded(services: Services, occasion: Occasion | undefined): Promise<void> {
  for (let tries = 1; !isRemovedWorktree(services.workspace); tries++) {
    const { key, starts, agents, startedMs } = await withRegistry(services, (registry) => {
      recordOpenEdits(registry);
      const suspects = listSuspects(registry, occasion ?? {}, []);
      return {
        key: registry.journal.key,
        starts: suspects.map(({ fromMs }) => fromMs),
        agents: [...new Set(suspects.map(({ agent }) => agent))],
        startedMs: registry.now.wallMs,
      };
    });
    if (!occasion && starts.length === 0 && !relyingOnWatcher.has(services)) return;
    const sinceMs = starts.length > 0 ? Math.min(...starts) - COARSE_MS : undefined;
    const headStamp = stampHeadMark(services.workspace.root);
    const earlier = footings.get(services);
    footings.delete(services);
    if (earlier && earlier.headStamp !== headStamp) recordWorktree(services.workspace);
    const touched = await services.daemon?.touches.take();
    const canBeQuick = occasion && touched && earlier?.headStamp === headStamp;
    const quick = canBeQuick ? await scanTouched(services, key, earlier, touched) : undefined;
    const movers = { workspace: services.workspace, agents };
    const scan =
      quick ?? (await services.workers.run("scanForJournal", { ...services.toScanPlace(), key, sinceMs, movers }));
    if (isRemovedWorktree(services.workspace)) return;
    const footing = await withRegistry(services, (registry): Footing | undefined => {
      recordOpenEdits(registry);
      const { news, unsettled, isOvertaken } = compareWithLaterRows(registry, scan);
      if (isOvertaken && tries < MAX_TRIES) return undefined;
      recordScan(registry, news, unsettled, occasion ?? {}, listCheckRuns(services));
      markToolsScanned(registry, occasion ?? {}, startedMs);
      return { base: scan.base, lastId: readLastId(registry.journal.db), unsettled };
    });
    if (!footing) continue;
    footings.set(services, { ...footing, headStamp });
    relyingOnWatcher[quick ? "add" : "delete"](services);
    return;
  }
}

/** Leaves out the files that an edit or another process has journalled during the scan. */
function compareWithLaterRows(
  { journal }: Registry,
  scan: JournalScan,
): { news: JournalScan; unsettled: string[]; isOvertaken: boolean } {
  const later = new Map(selectRows(journal, "id > ?", scan.lastId).map(({ path, after }) => [path, after]));
  const found = new Map(scan.changes.map(({ path, after }) => [path, after]));
  const differs = [...later].some(([path, after]) => found.has(path) && found.get(path) !== after);
  return {
    news: { ...scan, changes: scan.changes.filter(({ path }) => !later.has(path)) },
    unsettled: [...later.keys()],
    isOvertaken: differs || !isDeepStrictEqual(readBase(journal), scan.earlier),
  };
}

/** Forgets the tools that had ended when the scan began, and notes the command that it came before. */
function markToolsScanned({ roster }: Registry, occasion: Occasion, startedMs: number): void {
  for (const agent of roster.agents.values()) {
    const { session } = agent;
    const begun = session?.actions.find((action) => isBeginning(agent, action, occasion));
    if (!session || (!begun && !session.unscanned)) continue;
    if (begun) begun.isScanned = true;
    const left = session.unscanned?.filter(({ toMs }) => toMs >= startedMs && toMs !== occasion.atMs) ?? [];
    session.unscanned = left.length > 0 ? left : undefined;
    roster.save(agent);
  }
}
