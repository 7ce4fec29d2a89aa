// The tools and claims that may have changed files since the last scan.

import type { Suspect } from "../../rules/claims/blame";
import { pathKey } from "../../rules/claims/key";
import type { Action, Agent } from "../agents/agent";
import { findPresumedEnd, findWritesOnlyTime } from "../agents/background";
import { findAnsweringAgent } from "../agents/family";
import { getClaimRoot } from "../agents/paths";
import type { Registry } from "../agents/registry";

/** Why the files are scanned. */
export interface Occasion {
  /** The moment of the hook that began or ended a tool. */
  atMs?: number;
  /** The hooked agent that is beginning a command, or the one without hooks that has just claimed files. */
  agent?: string;
  /** What that one has claimed, by the claims' keys. It has not touched those files yet. */
  claimed?: string[];
  /** The files, as byte strings, from which the operator has just had us take changes out. */
  undone?: string[];
}

/** Our own checks, while they run in the workspace. */
export interface CheckRun {
  fromMs: number;
  caller: string | undefined;
}

export function listSuspects(registry: Registry, occasion: Occasion, checks: CheckRun[]): Suspect[] {
  const agents = [...registry.roster.agents.values()];
  const live = agents.filter((agent) => registry.isRunning(agent));
  const unnamed = { writes: [], names: [] };
  const ended = agents.flatMap(({ id, session }) =>
    (session?.unscanned ?? []).map(
      (tool): Suspect => ({
        ...tool,
        agent: id,
        toMs: tool.toMs === occasion.atMs ? undefined : tool.toMs,
        standing: "ended",
      }),
    ),
  );
  const running = agents.flatMap((agent) =>
    (agent.session?.actions ?? [])
      // An agent that waits for its command is silent.
      .filter(({ leftAtMs }) => leftAtMs !== undefined || live.includes(agent))
      .filter((action) => needsScan(action) && !isBeginning(agent, action, occasion))
      .map((action) => toSuspect(registry, agent, action, checks)),
  );
  // An agent that has gone on to another tool has had its answer.
  const asked = live.flatMap((agent) =>
    (agent.session?.asked ?? [])
      .filter(({ startedMs }) => startedMs >= agent.progressMs)
      .map((action): Suspect => ({ ...toSuspect(registry, agent, action, checks), standing: "asked" })),
  );
  const holding = live.flatMap((agent): Suspect | [] => {
    const { id, holdingSinceMs: fromMs } = agent;
    const isHolding = fromMs !== undefined && registry.roster.holdsAny(id);
    if (!isHolding || findAnsweringAgent(registry.roster, agent).session) return [];
    return { ...unnamed, agent: id, turn: fromMs, cause: "claim", fromMs, isScanned: false, standing: "background" };
  });
  const ours = checks.map(
    ({ fromMs }): Suspect => ({
      ...unnamed,
      agent: "",
      turn: 0,
      cause: "outside",
      fromMs,
      isScanned: false,
      standing: "checks",
    }),
  );
  const suspects = [...ended, ...running, ...holding, ...asked];
  return suspects.length > 0 ? [...suspects, ...ours] : [];
}

/** Whether only a scan can tell what the tool has changed. */
export function needsScan({ mayWrite, contents }: Action): boolean {
  return mayWrite && contents === undefined;
}

export function isBeginning({ id }: Agent, { startedMs }: Action, { agent, atMs }: Occasion): boolean {
  return id === agent && startedMs === atMs;
}

/** Lists the answering agents that hold a file, which is given as text. */
export function listHolders({ roster, workspace }: Registry, path: string, { agent, claimed }: Occasion): string[] {
  return roster.index
    .overlapping({ kind: "file", path, key: pathKey(path, getClaimRoot(workspace).foldsCase) })
    .filter((claim) => claim.agent !== agent || !claimed?.includes(claim.key))
    .flatMap((claim) => roster.agents.get(claim.agent) ?? [])
    .map((holder) => findAnsweringAgent(roster, holder).id);
}

/** Returns the agent and the turn that a hooked agent's changes are journalled under. */
export function toAuthorship({ roster }: Registry, agent: Agent): Pick<Suspect, "agent" | "turn"> {
  const head = findAnsweringAgent(roster, agent);
  const { id, session } = head.session ? head : agent;
  return { agent: id, turn: session?.turn.number ?? 0 };
}

function toSuspect(registry: Registry, agent: Agent, action: Action, checks: CheckRun[]): Suspect {
  const { kind, startedMs, writes, names, isScanned = false, isBackground } = action;
  // A command that has started our checks only waits for them.
  const isWaiting = checks.some(({ caller, fromMs }) => caller === agent.id && startedMs <= fromMs);
  return {
    ...toAuthorship(registry, agent),
    cause: kind === "edit" ? "edit" : "shell",
    fromMs: startedMs,
    toMs: findPresumedEnd(action),
    writesOnlyFromMs: findWritesOnlyTime(action),
    isScanned,
    writes,
    names,
    standing: isBackground || isWaiting ? "background" : "running",
  };
}
