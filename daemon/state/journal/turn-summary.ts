import type { Action, HookedAgent, Turn, UnjudgedWork } from "../agents/agent";
import { listDependants } from "../agents/family";
import type { Registry } from "../agents/registry";
import { type ChangeFilter, selectChanges } from "./read";
import { readLastId } from "./rows";
import { needsScan } from "./suspects";
import { listOthersAtWork } from "./unfinished";

export interface Work {
  /** Byte strings. */
  changed: string[];
  owed: string[];
}

/** What an agent did in its turn, up to when it asked to stop. `changed` starts afresh when its stop is blocked. */
export interface TurnSummary extends Turn, Work {
  /** A command of its own or a subagent's may yet change more, or has done so unseen. */
  isWriting: boolean;
  /** The scan after a command failed, so `changed` may lack any file. */
  isUnscanned?: boolean;
  plans: string[];
  /** The agent, its subagents and their other names, as the ledger writes them. */
  authors: string[];
  unjudged: (Work & Pick<UnjudgedWork, "isDue">) | undefined;
  /** The plans that other live agents answer for. */
  othersPlans: string[];
  /** No other agent is at work. */
  isAlone: boolean;
  told: string[];
  judgedSeq: number;
  /** The journal's last id when it asked to stop. */
  lastId: number;
}

/** Call `settleJournal` first. */
export function summariseTurn(registry: Registry, agent: HookedAgent): TurnSummary {
  const { roster, journal } = registry;
  const family = [agent, ...listDependants(roster, agent)];
  const others = [...roster.agents.values()].filter((other) => !family.includes(other));
  const { turn, unjudged, told = [], judgedSeq = 0 } = structuredClone(agent.session);
  const listPaths = (filter: ChangeFilter): string[] => [
    ...new Set(selectChanges(journal, { ...filter, agents: [agent.id] }).map(({ path }) => path)),
  ];
  return {
    ...turn,
    changed: listPaths({ turns: [turn.number], afterId: turn.blockedAtId }),
    isWriting: family.some(({ session }) => session?.unscanned || session?.actions.some(isAtWork)),
    isUnscanned: agent.session.unscanned !== undefined,
    plans: agent.plans,
    authors: family.map(({ id }) => `agent:${id}`),
    unjudged: unjudged && { changed: listPaths({ turns: unjudged.turns }), owed: unjudged.owed, isDue: unjudged.isDue },
    othersPlans: others.flatMap((other) => (registry.isLive(other) ? other.plans : [])),
    isAlone: listOthersAtWork(registry, agent).length === 0,
    told,
    judgedSeq,
    lastId: readLastId(journal.db),
  };
}

export function mayHaveChangedFiles({ changed, isWriting }: TurnSummary): boolean {
  return changed.length > 0 || isWriting;
}

/** A command that an earlier stop left running is no reason to judge this one, until it has changed something. */
function isAtWork(action: Action): boolean {
  return needsScan(action) && action.leftAtMs === undefined;
}
