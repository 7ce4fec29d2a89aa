import type { AgentInfo } from "../../shared/protocol/results";
import type { Standing } from "./standing";

export const AGENT_STANDINGS: Record<AgentInfo["state"], Standing> = {
  active: ["Active", "good"],
  stale: ["Silent", "warn"],
  dead: ["Ended", "neutral"],
};
