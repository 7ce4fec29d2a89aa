import { prefixPlace } from "../../../shared/describe-place";
import type { AgentInfo, AgentList, AgentNews } from "../../../shared/protocol/results";
import type { Conflict } from "../../../shared/schemas/doctor";
import { capped, nameSome } from "../../../shared/text";
import { listHoldings } from "../../wording/agents";
import { type Block, tableOr, toned } from "../view";

export function agentsView({ agents, conflicts }: AgentList): Block[] {
  const where = agents.some(({ worktrees }) => worktrees) ? ["WORKTREE"] : [];
  return [
    tableOr(
      "No agents are registered.",
      ["AGENT", "STATE", "HEARD", ...where, "HOLDS", "DOING"],
      agents.flatMap(toRows),
    ),
    ...capped(conflicts).map((conflict) => toned("warn", prefixPlace(conflict, describeConflict(conflict)))),
  ];
}

export function describeConflict({ kind, accessor_agent, file_path, owner_agent, held_path }: Conflict): string {
  if (kind === "breach") return `Breach: ${accessor_agent} changed ${file_path} while ${owner_agent} held it.`;
  if (kind === "unattributed")
    return `Unattributed: ${file_path} changed while ${owner_agent} held it, and no agent's command named it.`;
  return `Conflict: ${accessor_agent} claimed ${file_path}, and ${owner_agent} holds ${held_path}.`;
}

export function describeNews({ lost_files, notices }: AgentNews): string[] {
  if (lost_files.length === 0) return notices;
  return [
    `This agent had lost ${nameSome(lost_files)}. Claim them again and read them afresh before editing.`,
    ...notices,
  ];
}

/** An agent has a row for each checkout that it works in. Only the first names it. */
function toRows(agent: AgentInfo): string[][] {
  const { agent_id, state, last_heartbeat, current_action, plan_closed } = agent;
  const silence = Math.max(0, Math.round(Date.now() / 1000 - last_heartbeat));
  const who = [agent_id, plan_closed ? `${state}, plan closed` : state, `${silence} s ago`];
  return listHoldings(agent).map(({ where, owned_files, waiting_for }, at) => [
    ...(at === 0 ? who : ["", "", ""]),
    ...(where === undefined ? [] : [where]),
    nameSome(owned_files),
    waiting_for.length > 0 ? `waiting for ${nameSome(waiting_for)}` : at === 0 ? current_action : "",
  ]);
}
