// The agents of all the repository's checkouts. Claims never conflict across two of them.
import { LIMITS } from "../../../shared/limits";
import type { AgentInfo, AgentList } from "../../../shared/protocol/results";
import type { Place } from "../../../shared/schemas/doctor";
import { groupBy } from "../../base/support/group-by";
import type { Call } from "../context/call";
import { listLivePlaces, readEachPlace } from "../context/places";
import { listAgents } from "./overview";

export interface AgentsOfPlace {
  place: Place;
  agents: AgentInfo[];
}

export async function listRepositoryAgents(call: Call): Promise<AgentList> {
  const places = listLivePlaces(call.services);
  if (places.length === 1) return listAgents(call.services);
  const lists = await readEachPlace(call, places, ({ services }) => listAgents(services));
  const own = lists.find(({ place }) => place.is_here)?.found as AgentList;
  const agents = joinAgents(lists.map(({ place, found }) => ({ place, agents: found.agents })));
  const conflicts = lists.flatMap(({ place, found }) => found.conflicts.map((each) => ({ ...each, worktree: place })));
  return { ...own, agents, count: agents.length, conflicts: conflicts.slice(0, LIMITS.listedConflicts) };
}

/**
 * Makes one row of an agent that works in several checkouts. Its files are those of one: where it is active and has
 * files, this checkout before another, and else where it was last heard from.
 */
export function joinAgents(lists: AgentsOfPlace[]): AgentInfo[] {
  const all = lists.flatMap(({ place, agents }) => agents.map((agent) => ({ place, agent })));
  const rank = ({ place, agent }: (typeof all)[number]): number => {
    const hasFiles = agent.owned_files.length + agent.waiting_for.length > 0;
    return (agent.state === "active" ? 4 : 0) + (hasFiles ? 2 + Number(place.is_here) : 0);
  };
  return [...groupBy(all, ({ agent }) => agent.agent_id).values()]
    .map((seen): AgentInfo => {
      seen.sort((a, b) => rank(b) - rank(a) || b.agent.last_heartbeat - a.agent.last_heartbeat);
      return {
        ...(seen[0]?.agent as AgentInfo),
        last_heartbeat: Math.max(...seen.map(({ agent }) => agent.last_heartbeat)),
        last_progress: Math.max(...seen.map(({ agent }) => agent.last_progress)),
        worktrees: seen.map(({ place, agent: { owned_files, waiting_for } }) => ({
          ...place,
          owned_files,
          waiting_for,
        })),
      };
    })
    .sort((a, b) => (a.agent_id < b.agent_id ? -1 : 1));
}
