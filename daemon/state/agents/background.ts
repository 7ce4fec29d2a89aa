// Commands and subagents that go on while their agent does something else, or has stopped. It reads nothing.
import type { Action, Agent, HookedAgent } from "./agent";
import { listDependants } from "./family";
import type { Roster } from "./roster";

/** Once an agent has stopped, a change may as well be the person's. Its command is believed to be at work this long. */
const BELIEVED_FOR_MS = 10 * 60_000;

/** Returns the agent's subagents that have not been released. Some may have gone silent. */
export function listSubagents(roster: Roster, agent: Agent): HookedAgent[] {
  return listDependants(roster, agent).filter(
    (other): other is HookedAgent => other.session !== undefined && other.state !== "released",
  );
}

export function isAmongTasks({ id, session }: HookedAgent, tasks: string[]): boolean {
  return tasks.some((task) => task === session.task || id.endsWith(`.${task}`));
}

export function isInBackground(subagent: HookedAgent, parent: HookedAgent): boolean {
  return subagent.session.task !== undefined || isAmongTasks(subagent, parent.session.tasks ?? []);
}

/** Notes that the agent has stopped. A file that a command only names, such as a server's source, is no clue now. */
export function leaveCommandsRunning({ session }: HookedAgent, nowMs: number): void {
  for (const action of session.actions)
    if (action.isBackground) Object.assign(action, { leftAtMs: action.leftAtMs ?? nowMs, names: [], calls: [] });
}

/** Returns the time from which a command is blamed only for the files that it is there to write. */
export function findWritesOnlyTime({ leftAtMs, task, isServer }: Action): number | undefined {
  if (leftAtMs === undefined) return undefined;
  return task === undefined || isServer ? leftAtMs : leftAtMs + BELIEVED_FOR_MS;
}

/** Returns the time by which a command is taken to have ended, if nothing will report that. */
export function findPresumedEnd({ leftAtMs, task }: Action): number | undefined {
  return leftAtMs === undefined || task !== undefined ? undefined : leftAtMs + BELIEVED_FOR_MS;
}

/** Whether a command stays open when its turn ends, because a later change could still be blamed on it. */
export function outlivesTurn(action: Action, nowMs: number): boolean {
  if (!action.isBackground) return false;
  return action.task !== undefined || (action.writes.length > 0 && nowMs < (findPresumedEnd(action) ?? Infinity));
}
