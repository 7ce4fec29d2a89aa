// Puts the ledger's records and the journal's changes together as a timeline. It reads nothing.
import type {
  ChangedFile,
  LineCounts,
  LossEntry,
  ReversalEntry,
  TimelineEntry,
  TurnBeginNews,
  TurnEndNews,
  TurnEntry,
  TurnState,
} from "../../../shared/protocol/activity";
import type { DenialNews, JournalChange, Loss } from "../../../shared/protocol/changes";
import { groupBy } from "../../base/support/group-by";
import { reviseEnding, SELECTION_RECORDS, type SelectionRecord } from "./activity-selections";

type TurnRecord = { at: string } & (
  | { type: "turn.began"; data: TurnBeginNews }
  | { type: "turn.ended"; data: TurnEndNews }
  | { type: "agent.denied"; data: DenialNews }
  /** Release 0.1.0 named neither the turn nor the reason. */
  | { type: "agent.blocked"; data: { agent: string; turn?: number; reason?: string } }
);

interface ReversalRecord {
  type: "changes.restored" | "changes.undone";
  at: string;
  actor: string;
  /** `paths` are the first few. */
  data: { turn: number; paths: string[] };
}

export type ActivityRecord = TurnRecord | ReversalRecord | SelectionRecord;

export const ACTIVITY_RECORDS: ActivityRecord["type"][] = [
  "turn.began",
  "turn.ended",
  "agent.denied",
  "agent.blocked",
  "changes.restored",
  "changes.undone",
  ...SELECTION_RECORDS,
];

/** The turn that a live agent is in. */
export interface OpenTurn {
  agent: string;
  turn: number;
  state: Extract<TurnState, "working" | "waiting">;
}

/** Each list is oldest first, and may reach back before `since`. */
export interface TimelineFacts {
  since: string;
  records: ActivityRecord[];
  changes: JournalChange[];
  open: OpenTurn[];
}

/** Returns one workspace's turns, restores and undos from `since` on, newest first. */
export function buildTimeline(facts: TimelineFacts): TimelineEntry[] {
  return sortTimeline([...listTurns(facts), ...listReversals(facts).filter(({ at }) => at >= facts.since)]);
}

/** Puts the newest first. Of two at the same moment, the later in `entries` is the newer. */
export function sortTimeline(entries: TimelineEntry[]): TimelineEntry[] {
  return entries.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)).reverse();
}

function listTurns({ since, records, changes, open }: TimelineFacts): TurnEntry[] {
  const toKey = ({ agent, turn }: { agent: string | null; turn?: number | null }): string => `${turn} ${agent}`;
  const authored = changes.filter(({ agent, cause }) => agent !== null && ["edit", "command", "claim"].includes(cause));
  const changesByTurn = groupBy(authored, toKey);
  const recordsByTurn = groupBy(
    records.filter((record): record is TurnRecord => !isReversal(record) && !isOfSelection(record)),
    ({ data }) => toKey(data),
  );
  const audits = records.filter(isOfSelection);
  return [...new Set([...recordsByTurn.keys(), ...changesByTurn.keys()])].flatMap((key) => {
    const [told, changed] = [recordsByTurn.get(key) ?? [], changesByTurn.get(key) ?? []];
    const { agent, turn } = told[0]?.data ?? changed[0] ?? {};
    if (typeof agent !== "string" || typeof turn !== "number") return [];
    const began = told.find((record) => record.type === "turn.began")?.data;
    const end = told.find((record) => record.type === "turn.ended")?.data;
    const ended = end && reviseEnding(end, audits);
    const going = ended ? undefined : open.find((each) => toKey(each) === key);
    const times = [...told.map(({ at, data }) => ("at" in data ? data.at : at)), ...changed.map(({ at }) => at)].sort();
    if (!going && times.every((at) => at < since)) return [];
    return {
      kind: "turn",
      agent,
      turn,
      at: times[0] ?? since,
      ended_at: ended?.at ?? null,
      prompt: began?.prompt || null,
      state: ended?.ending ?? going?.state ?? (changed[0]?.cause === "claim" ? "released" : "silent"),
      reason: ended?.reason ?? null,
      ...sumChanges(changed),
      blocks: told.flatMap(({ type, at, data }) => (type === "agent.blocked" ? { at, reason: data.reason ?? "" } : [])),
      denials: told.flatMap(({ type, at, data }) =>
        type === "agent.denied" ? { at, tool: data.tool, subject: data.subject, reason: data.reason } : [],
      ),
    };
  });
}

/** Returns the losses from `since` on, each moment's together. */
export function listLosses(losses: Loss[], since: string): LossEntry[] {
  const toState = ({ is_restored, is_quiet }: Loss): LossEntry["state"] =>
    is_restored ? "restored" : is_quiet ? "discarded" : "lost";
  const groups = groupBy(
    losses.filter(({ at }) => at >= since),
    (loss) => JSON.stringify([loss.worktree?.id, loss.was_left ?? [loss.agent, loss.by], loss.at, toState(loss)]),
  );
  return [...groups.values()].map((group) => {
    const first = group[0] as Loss;
    const { at, restore, worktree, was_left } = first;
    const agent = group.every((loss) => loss.agent === first.agent) ? first.agent : null;
    const by = group.find((loss) => loss.by !== null)?.by ?? null;
    const paths = group.map(({ path }) => path);
    return { kind: "loss", agent, by, at, paths, state: toState(first), restore, worktree, was_left };
  });
}

function listReversals({ records, changes }: TimelineFacts): ReversalEntry[] {
  const written = groupBy(
    changes.filter(({ cause }) => cause === "restore" || cause === "undo"),
    ({ turn }) => turn,
  );
  return records.filter(isReversal).map(({ type, at, actor: author, data: { turn, paths } }) => {
    const { files, ...lines } = sumChanges(written.get(turn) ?? []);
    // The journal has no changes to ignored files.
    const uncounted = paths
      .filter((path) => !files.some((file) => file.path === path))
      .map((path): ChangedFile => ({ path, status: "modified", insertions: 0, deletions: 0 }));
    const [kind, agent] = [
      type === "changes.undone" ? "undo" : "restore",
      /^agent:(.*)/s.exec(author)?.[1] ?? null,
    ] as const;
    return { kind, agent, turn, at, files: [...files, ...uncounted], ...lines };
  });
}

function isOfSelection(record: ActivityRecord): record is SelectionRecord {
  return record.type.startsWith("selection.");
}

function isReversal(record: ActivityRecord): record is ReversalRecord {
  return record.type === "changes.restored" || record.type === "changes.undone";
}

/** Leaves out a file that was added and then deleted. */
function sumChanges(changes: JournalChange[]): LineCounts & { files: ChangedFile[] } {
  const files = [...groupBy(changes, ({ path }) => path)].flatMap(([path, edits]): ChangedFile[] => {
    const [isNew, isGone] = [edits[0]?.status === "added", edits.at(-1)?.status === "deleted"];
    if (isNew && isGone) return [];
    return [{ path, status: isNew ? "added" : isGone ? "deleted" : "modified", ...sumLines(edits) }];
  });
  return { files, ...sumLines(files) };
}

function sumLines(parts: Pick<JournalChange, keyof LineCounts>[]): LineCounts {
  const sum = (field: keyof LineCounts): number => parts.reduce((total, part) => total + (part[field] ?? 0), 0);
  return { insertions: sum("insertions"), deletions: sum("deletions") };
}
