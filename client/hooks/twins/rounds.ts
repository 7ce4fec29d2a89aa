// A host runs every installed copy of our hook for one event. The copies' calls for that event are a round, and only the
// first call of a round acts. It reads nothing.
import type { HookAnswer } from "../../../shared/protocol/hooks";

/** Other people's hooks may run between two of ours. */
export const ROUND_OPEN_MS = 30_000;

/** One line of the log: a hook process begins on an event, or is done with it. */
export interface LoggedCall {
  /** Names the agent in one workspace. */
  agent: string;
  event: string;
  /** The host has marked this occurrence with an id or a time, so no later one looks the same. */
  isMarked: boolean;
  /** Names the installed copy. */
  copy: string;
  pid: number;
  id: string;
  atMs: number;
  /** Present once it is done. `failed`: it could not decide. */
  outcome?: Pick<HookAnswer, "refusal" | "reaches"> | "failed" | undefined;
}

interface Round {
  first: LoggedCall;
  copies: string[];
  endedMs?: number | undefined;
}

/** Returns the call that acts for `own`, which may be itself. `log` is in order, and holds one agent's calls. */
export function findActingCall(log: LoggedCall[], own: LoggedCall): LoggedCall {
  const rounds = new Map<string, Round>();
  for (const call of log) {
    const round = rounds.get(call.event);
    if (call.outcome) {
      if (round?.first.id !== call.id) continue;
      if (call.outcome === "failed") rounds.delete(call.event);
      else round.endedMs = call.atMs;
    } else if (round && joinsRound(call, round)) {
      if (call.id === own.id) return round.first;
      round.copies.push(call.copy);
    } else {
      if (call.id === own.id) return own;
      // The agent has gone on, so what looks like an earlier event is a new one.
      for (const [event, { first, endedMs }] of rounds) if (!first.isMarked && endedMs) rounds.delete(event);
      rounds.set(call.event, { first: call, copies: [call.copy] });
    }
  }
  return own;
}

/** A host waits for its hooks before it repeats an event, and runs each copy once. */
function joinsRound({ copy, atMs }: LoggedCall, { copies, endedMs }: Round): boolean {
  return endedMs === undefined || (!copies.includes(copy) && Math.abs(atMs - endedMs) < ROUND_OPEN_MS);
}
