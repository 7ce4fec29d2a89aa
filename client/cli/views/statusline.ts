import type { Outcome } from "../../../shared/schemas/doctor";
import { shorten } from "../../../shared/text";
import type { Block } from "../view";

const NAMED_AGENTS = 2;
const NAME_CHARS = 16;

export interface StatusLine {
  supervised: true;
  outcome: Outcome;
  /** The code of the gravest reason. */
  reason: string | null;
  other_agents: string[];
  inbox: number;
  paused_until: string | null;
}

export function statusLineView({ outcome, reason, other_agents, inbox, paused_until }: StatusLine): Block[] {
  const names = other_agents.slice(0, NAMED_AGENTS).map((id) => shorten(id, NAME_CHARS));
  const count = other_agents.length;
  const named = `${names.join(", ")}${count > names.length ? ", …" : ""}`;
  const parts = [
    `plan-auditor: ${outcome}${reason && outcome !== "PASS" ? ` (${reason})` : ""}`,
    count === 0 ? "no other agents" : `${count} other agent${count > 1 ? "s" : ""}: ${named}`,
    `inbox ${inbox}`,
    ...(paused_until ? ["paused"] : []),
  ];
  return [parts.join(" · ")];
}
