// When the full audit may start.
import type { Waiter } from "../../../shared/full-auditor";
import type { Action } from "../../state/agents/agent";
import type { Registry } from "../../state/agents/registry";
import { isAnyPlanLeased } from "../../state/context/lease";
import { selectChanges } from "../../state/journal/read";

const CALM_MS = 2000;
/** An agent in mid-turn is only thinking, and its next command would end the audit again. */
const CALM_IN_A_TURN_MS = 20_000;
const CALM_WHEN_AWAITED_MS = 300;
/** A command that was left in the background may never end, though it does not look like a server. */
const PATIENCE_FOR_A_TASK_MS = 10 * 60_000;

/** A live agent. One that has died or gone silent holds nothing up. */
export interface Activity {
  actions: Pick<Action, "mayWrite" | "startedMs" | "isBackground" | "isServer" | "task">[];
  isInTurn: boolean;
  /** It has changed files that it has not handed in. */
  hasUnfinishedWork: boolean;
  /** When it last began or ended something that may write. */
  activeMs: number;
}

export interface Surroundings {
  nowMs: number;
  agents: Activity[];
  areChecksRunning: boolean;
  /** When the audit was queued, or last gave way. */
  restedMs: number;
  hasGivenWay: boolean;
  waiters: Pick<Waiter, "sinceMs">[];
}

export function isQuiet({ nowMs, agents, areChecksRunning, restedMs, hasGivenWay, waiters }: Surroundings): boolean {
  if (areChecksRunning) return false;
  const running = agents.flatMap(({ actions }) => actions).filter((action) => isAtWork(action, nowMs));
  if (waiters.length > 0) {
    // A command that began before a caller came may be the very one that waits.
    const cameMs = Math.max(...waiters.map(({ sinceMs }) => sinceMs));
    const isCalm = !hasGivenWay || nowMs - restedMs >= CALM_WHEN_AWAITED_MS;
    return isCalm && running.every(({ startedMs }) => startedMs <= cameMs);
  }
  const isCalm = ({ isInTurn, hasUnfinishedWork, activeMs }: Activity): boolean =>
    !hasUnfinishedWork && nowMs - activeMs >= (isInTurn ? CALM_IN_A_TURN_MS : CALM_MS);
  return running.length === 0 && nowMs - restedMs >= CALM_MS && agents.every(isCalm);
}

export function readSurroundings(registry: Registry): Pick<Surroundings, "nowMs" | "agents" | "areChecksRunning"> {
  const { roster, journal, now } = registry;
  const live = [...roster.agents.values()].filter((agent) => registry.isRunning(agent));
  const agents = live.map(({ id, session, holdingSinceMs, progressMs }): Activity => {
    const isInTurn = session ? session.turn.isOpen : roster.holdsAny(id);
    const turns = [session?.turn.number ?? holdingSinceMs ?? 0];
    return {
      actions: session?.actions ?? [],
      isInTurn,
      hasUnfinishedWork: isInTurn && selectChanges(journal, { agents: [id], turns }).length > 0,
      activeMs: Math.max(progressMs, session?.quietSinceMs ?? 0, isInTurn && session ? session.turn.number : 0),
    };
  });
  return { nowMs: now.wallMs, agents, areChecksRunning: isAnyPlanLeased(journal.db) };
}

function isAtWork(
  { mayWrite, isBackground, isServer, task, startedMs }: Activity["actions"][number],
  nowMs: number,
): boolean {
  if (!mayWrite || !isBackground) return mayWrite;
  return !isServer && task !== undefined && nowMs - startedMs < PATIENCE_FOR_A_TASK_MS;
}
