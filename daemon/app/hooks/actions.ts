// The tools that an agent has begun and not ended.
import type { Action, HookedAgent } from "../../state/agents/agent";
import { leaveCommandsRunning, outlivesTurn } from "../../state/agents/background";
import { findTurnOwner } from "../../state/agents/family";
import { checkWatchedFiles } from "../../state/agents/intrusions";
import type { Registry } from "../../state/agents/registry";
import { forgetSavedFiles } from "../../state/journal/saved-files";
import { recordToolEnd } from "../../state/journal/tools";

const MAX_OPEN_ACTIONS = 32;

export function beginAction(registry: Registry, agent: HookedAgent, action: Action): void {
  const { session } = agent;
  // The same hook may be installed twice. With a host that gives no ids, the same command may also run twice.
  const open = [...session.actions.filter(({ key, isBackground }) => key !== action.key || isBackground), action];
  session.actions = open.slice(-MAX_OPEN_ACTIONS);
  for (const dropped of open.slice(0, -MAX_OPEN_ACTIONS)) closeAction(registry, agent, dropped);
  if (action.mayWrite) agent.progressMs = registry.now.wallMs;
}

/** Ends the action and returns it, or undefined if its beginning was not seen. */
export function endAction(registry: Registry, agent: HookedAgent, key: string): Action | undefined {
  const { session } = agent;
  const action = session.actions.findLast((open) => open.key === key);
  if (!action) return undefined;
  checkHeldFiles(registry, [...action.writes, ...action.names]);
  session.actions = session.actions.filter((open) => open !== action);
  closeAction(registry, agent, action, true);
  return action;
}

/** Checks these files for changes, on behalf of whoever holds them. */
export function checkHeldFiles(registry: Registry, paths: string[]): void {
  if (paths.length === 0) return;
  for (const owner of registry.roster.agents.values())
    if (owner.state === "active") checkWatchedFiles(registry, owner, paths);
}

/** Closes the agent's actions, but for the commands that go on in the background. */
export function closeActions(registry: Registry, agent: HookedAgent): void {
  const { session } = agent;
  const { wallMs } = registry.now;
  const over = session.actions.filter((action) => !outlivesTurn(action, wallMs));
  session.actions = session.actions.filter((action) => !over.includes(action));
  for (const action of over) closeAction(registry, agent, action);
  leaveCommandsRunning(agent, wallMs);
  for (const declined of session.asked?.splice(0) ?? []) forgetSavedFiles(registry, agent, declined);
}

/** A subagent's background commands become its parent's. Those of a conversation that is over are watched no longer. */
export function handOverCommands(registry: Registry, agent: HookedAgent): void {
  const owner = findTurnOwner(registry.roster, agent);
  for (const action of agent.session.actions.splice(0)) {
    if (action.isBackground && owner !== agent) beginAction(registry, owner, action);
    else closeAction(registry, agent, action);
  }
  registry.roster.save(owner);
}

function closeAction(registry: Registry, agent: HookedAgent, action: Action, isReported: boolean = false): void {
  if (action.kind === "shell" && action.mayWrite) {
    const { session } = findTurnOwner(registry.roster, agent);
    agent.session.quietSinceMs = session.quietSinceMs = registry.now.wallMs;
    session.turn.firstCommandMs = Math.min(session.turn.firstCommandMs ?? action.startedMs, action.startedMs);
  }
  recordToolEnd(registry, agent, action, isReported);
}
