// One turn of an agent's is on record in each checkout that it reached, and its prompt only where it began.
import type { TimelineEntry, TurnEntry } from "../../../shared/protocol/activity";

/** Gives a turn's parts in other checkouts its prompt. The part where it began is then left out, if nothing happened there. */
export function joinTurns(entries: TimelineEntry[]): TimelineEntry[] {
  const turns = entries.filter((entry) => entry.kind === "turn");
  const prompted = turns.filter(({ prompt }) => prompt !== null).sort((a, b) => b.at.localeCompare(a.at));
  const origins = new Map<TimelineEntry, TurnEntry>();
  for (const part of turns.filter(({ prompt, worktree }) => prompt === null && worktree)) {
    const last = prompted.find(({ agent, at }) => agent === part.agent && at <= part.at);
    if (last && last.worktree?.id !== part.worktree?.id) origins.set(part, last);
  }
  const idle = new Set<TimelineEntry>([...origins.values()].filter(isIdle));
  return entries
    .filter((entry) => !idle.has(entry))
    .map((entry) => (entry.kind === "turn" ? { ...entry, prompt: origins.get(entry)?.prompt ?? entry.prompt } : entry));
}

function isIdle({ state, files, blocks, denials }: TurnEntry): boolean {
  return (state === "nothing_to_judge" || state === "working") && files.length + blocks.length + denials.length === 0;
}
