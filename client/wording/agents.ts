import { labelPlace } from "../../shared/describe-place";
import type { AgentInfo } from "../../shared/protocol/results";
import type { StatusLabel } from "./status-label";

export const AGENT_LABELS: Record<AgentInfo["state"], StatusLabel> = {
  active: ["Active", "good"],
  stale: ["Silent", "warn"],
  dead: ["Ended", "neutral"],
};

export interface Holding extends Pick<AgentInfo, "owned_files" | "waiting_for"> {
  /** Undefined if the repository has one checkout. */
  where?: string;
}

/** Returns an agent's files in each checkout that it works in. */
export function listHoldings(agent: AgentInfo): Holding[] {
  return agent.worktrees?.map((place) => ({ ...place, where: labelPlace(place) })) ?? [agent];
}

export function isWaiting(agent: AgentInfo): boolean {
  return listHoldings(agent).some(({ waiting_for }) => waiting_for.length > 0);
}
