import type { HookAnswer } from "../../../shared/protocol/hooks";
import type { Registry } from "../../state/agents/registry";
import { findPauseEnd } from "../../state/operator/pause";
import { refuseUnapproved } from "../../workflow/review/hold";
import type { Hook } from "./hook";

/** Denies a write by an agent whose plan has not been approved. */
export function denyUnapprovedWrite(
  { call, agent, parent }: Hook,
  registry: Registry,
  paths: () => string[],
): HookAnswer | undefined {
  const planFile = registry.roster.agents.get(parent ?? agent ?? "")?.session?.planFile;
  const refusal = refuseUnapproved(call, registry, () => paths().filter((path) => path !== planFile));
  return refusal === undefined || findPauseEnd(registry.writer.state) ? undefined : { refusal };
}
