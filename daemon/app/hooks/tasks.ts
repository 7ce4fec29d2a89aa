// An agent answers for its commands and subagents in the background. This follows them to their end.
import type { HookAnswer, HookEventOf } from "../../../shared/protocol/hooks";
import { nameSome } from "../../../shared/text";
import type { Action, HookedAgent } from "../../state/agents/agent";
import { isAmongTasks, isInBackground, listSubagents } from "../../state/agents/background";
import { findTurnOwner } from "../../state/agents/family";
import { suspectProofs } from "../../state/agents/proofs";
import type { Registry } from "../../state/agents/registry";
import { listUnfinishedChanges } from "../../state/journal/unfinished";
import { PLAN_FACTS } from "../../state/plans/facts";
import { toText } from "../../storage/workspace/names";
import { endAction } from "./actions";
import { followDetachedProcess } from "./background-commands";
import { beginTurn, endSession, interruptTurn } from "./turn";

const MAX_TASKS = 100;

export function applyPrompt(registry: Registry, agent: HookedAgent, event: HookEventOf<"prompt">): undefined {
  if (event.ended) applyTasks(registry, agent, { ended: event.ended });
  beginTurn(registry, agent, event);
}

export function applyTasks(
  registry: Registry,
  agent: HookedAgent,
  { began = [], ended = [] }: Omit<HookEventOf<"tasks">, "kind">,
): undefined {
  const head = findTurnOwner(registry.roster, agent);
  endTasks(
    registry,
    head,
    (subagent) => isAmongTasks(subagent, ended),
    (task) => ended.includes(task),
  );
  const left = (head.session.tasks ?? []).filter((task) => !ended.includes(task));
  head.session.tasks = [...left, ...began].slice(-MAX_TASKS);
  registry.roster.save(head);
}

export function applyStart(registry: Registry, agent: HookedAgent, { task, resumed }: HookEventOf<"start">): undefined {
  agent.session.task = task ?? agent.session.task;
  if (!resumed) return;
  // A host that is killed reports no end.
  if (agent.session.turn.isOpen) interruptTurn(registry, agent);
  keepOnlyTasks(registry, agent, { tasks: [] });
}

/** Ends whatever the host no longer lists at the agent's stop. */
export function keepOnlyTasks(
  registry: Registry,
  agent: HookedAgent,
  { tasks, delegated }: Pick<HookEventOf<"stop">, "tasks" | "delegated">,
): undefined {
  if (!tasks) return;
  // The list leaves out a subagent that a listed one is waiting for.
  const isGone = (subagent: HookedAgent): boolean =>
    !isAmongTasks(subagent, tasks) && (!delegated || isInBackground(subagent, agent));
  endTasks(registry, agent, isGone, (task) => !tasks.includes(task));
  agent.session.tasks = tasks;
}

/** Ends a subagent at its own stop. The person is told of changes that its parent may not come back to. */
export function endSubagent(registry: Registry, subagent: HookedAgent): HookAnswer | undefined {
  const head = findTurnOwner(registry.roster, subagent);
  // A host that lists its tasks also wakes the parent.
  const isLeftBehind = subagent.session.task !== undefined && head.session.turn.isUnprompted;
  endTasks(
    registry,
    head,
    (other) => other === subagent,
    () => false,
  );
  const paths = isLeftBehind ? listUnauditedPaths(registry, head) : [];
  if (paths.length === 0) return undefined;
  return {
    warning: `a subagent changed ${nameSome(paths)} after agent ${head.id} had stopped. That is audited at its next stop`,
  };
}

/** Ends a conversation. The person is told if that leaves background work unaudited. */
export function endConversation(registry: Registry, agent: HookedAgent): HookAnswer | undefined {
  if (agent.parent !== undefined) return endSubagent(registry, agent);
  if (agent.state === "released") return undefined;
  keepOnlyTasks(registry, agent, { tasks: [] });
  endSession(registry, agent);
  const hasPlan = registry.writer.state.listByPrefix(PLAN_FACTS).length > 0;
  const paths = hasPlan && agent.session.unjudged?.isDue ? listUnauditedPaths(registry, agent) : [];
  if (paths.length === 0) return undefined;
  const changed = nameSome(paths);
  registry.record("unaudited", "supervisor", { agent: agent.id, changed });
  return {
    warning: `the conversation ended before the work of agent ${agent.id} in ${changed} was audited: plan-auditor audit`,
  };
}

function listUnauditedPaths(registry: Registry, agent: HookedAgent): string[] {
  return [...new Set(listUnfinishedChanges(registry, agent).map(({ path }) => toText(path)))];
}

function endTasks(
  registry: Registry,
  head: HookedAgent,
  isGone: (subagent: HookedAgent) => boolean,
  isOver: (task: string) => boolean,
): void {
  for (const subagent of listSubagents(registry.roster, head).filter(isGone)) {
    if (isInBackground(subagent, head)) makeWorkDue(registry, head);
    endSession(registry, subagent);
  }
  for (const agent of [head, ...listSubagents(registry.roster, head)]) {
    const over = agent.session.actions.filter(({ task }) => task !== undefined && isOver(task));
    for (const action of over) endCommand(registry, agent, action);
    if (over.some(({ mayWrite, isServer }) => mayWrite && !isServer)) makeWorkDue(registry, head);
  }
}

function endCommand(registry: Registry, agent: HookedAgent, { key, mayWrite, writes }: Action): void {
  followDetachedProcess(registry, agent, endAction(registry, agent, key));
  if (mayWrite) suspectProofs(registry, agent, writes);
  registry.roster.save(agent);
}

/** The task that has ended may have done part of the work that an interruption left unjudged. */
function makeWorkDue({ roster }: Registry, head: HookedAgent): void {
  const { unjudged, turn } = head.session;
  if (unjudged) unjudged.isDue = true;
  if (!turn.isOpen) turn.hasWaited = true;
  roster.save(head);
}
