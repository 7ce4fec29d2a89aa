import { describeLoss } from "../../shared/describe-loss";
import { prefixPlace } from "../../shared/describe-place";
import { LIMITS } from "../../shared/limits";
import type {
  Activity,
  LineCounts,
  LossEntry,
  TimelineEntry,
  TurnEntry,
  TurnState,
  WaitingItem,
} from "../../shared/protocol/activity";
import { type FileStatus, THE_PERSON } from "../../shared/protocol/changes";
import type { Params } from "../../shared/protocol/methods";
import type { Placed } from "../../shared/schemas/doctor";
import { plural } from "../../shared/text";
import type { StatusLabel } from "./status-label";

/** From what the person most needs to know to what they need least. */
export const TURN_LABELS: Record<TurnState, StatusLabel> = {
  let_go: ["Let go failing", "bad"],
  failed_later: ["Failed later", "bad"],
  gave_up: ["Gave up", "bad"],
  test_change: ["Changed a test", "warn"],
  in_review: ["Awaited review", "warn"],
  unproven: ["Not proven", "warn"],
  silent: ["Went silent", "warn"],
  working: ["Working", "accent"],
  waiting: ["Awaits a task", "accent"],
  proven: ["Proven", "good"],
  passes_selection: ["Full audit due", "accent"],
  passes_alone: ["Passed alone", "good"],
  interrupted: ["Interrupted", "neutral"],
  unchecked: ["Not checked", "neutral"],
  released: ["No hooks", "neutral"],
  nothing_to_judge: ["No changes", "neutral"],
};

export const WAITING_LABELS: Record<WaitingItem["kind"], StatusLabel> = {
  loss: ["Lost work", "bad"],
  commits: ["Lost commits", "bad"],
  worktree: ["Other worktree", "bad"],
  test_change: ["Test change", "warn"],
  plan: ["Plan to review", "warn"],
  gave_up: ["Gave up", "bad"],
  run: ["Run", "warn"],
  issue: ["Issue", "warn"],
  breach: ["Breach", "bad"],
};

const LOSS_LABELS: Record<LossEntry["state"], StatusLabel> = {
  lost: WAITING_LABELS.loss,
  discarded: ["Discarded", "neutral"],
  restored: ["Lost, restored", "neutral"],
};

/** The periods that the apps offer, in hours. The first is the method's default. */
export const PERIODS: [words: string, hours: number][] = [
  ["24 hours", 24],
  ["7 days", 7 * 24],
  ["30 days", 30 * 24],
  ["hour", 1],
];

/** What a restore or an undo will do to a file. */
export const WRITE_VERBS: Record<FileStatus, string> = { added: "Create", modified: "Change", deleted: "Delete" };

export const NO_ACTIVITY = "No agent has done anything in this time.";

export type WorkEntry = Exclude<TimelineEntry, LossEntry>;

export function labelEntry(entry: TimelineEntry): StatusLabel {
  if (entry.kind === "turn") return TURN_LABELS[entry.state];
  if (entry.kind === "loss") return LOSS_LABELS[entry.state];
  return [entry.kind === "undo" ? "Undo" : "Restore", "accent"];
}

/** Returns what an agent was asked, or who restored or undid something. */
export function describeWork(entry: WorkEntry): string {
  if (entry.kind === "turn")
    return entry.prompt ?? (entry.state === "released" ? "(files that it held)" : "(no prompt was seen)");
  return `${entry.agent ?? "You"} ${entry.kind === "undo" ? "undid changes" : "put lost work back"}`;
}

/** Returns "3 files +10 -2". */
export function describeSize(work: (LineCounts & Placed & { files: { path: string }[] })[]): string {
  const paths = new Set(work.flatMap(({ files, worktree }) => files.map(({ path }) => `${worktree?.id} ${path}`)));
  const sum = (field: keyof LineCounts): number => work.reduce((total, each) => total + each[field], 0);
  return paths.size === 0 ? "no files" : `${plural(paths.size, "file")} +${sum("insertions")} -${sum("deletions")}`;
}

/** Returns how the turns ended, how often they were sent back, and how much was denied. */
export function tallyTurns(turns: TurnEntry[]): string[] {
  const endings = Object.entries(TURN_LABELS).flatMap(([wanted, [words]]) => {
    const count = turns.filter(({ state }) => state === wanted).length;
    return count > 0 ? `${count} ${words.toLowerCase()}` : [];
  });
  return [...endings, ...tallySetbacks(turns)];
}

export function tallySetbacks(turns: TurnEntry[]): string[] {
  const [blocks, denials] = [turns.flatMap((turn) => turn.blocks), turns.flatMap((turn) => turn.denials)];
  return [
    ...(blocks.length > 0 ? [`sent back ${countTimes(blocks.length)}`] : []),
    ...(denials.length > 0 ? [`denied ${countTimes(denials.length)}`] : []),
  ];
}

/** Returns a line for why a turn ended as it did, and one for each distinct block and denial. */
export function listTurnNotes({ state, reason, blocks, denials }: TurnEntry): [label: string, text: string][] {
  const countAlike = (verb: string, texts: string[]): [string, string][] => {
    const counts = new Map<string, number>();
    for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
    return [...counts].map(([text, count]) => [count > 1 ? `${verb} ${countTimes(count)}` : verb, text]);
  };
  const blockReasons = blocks.map((block) => block.reason);
  const ending = countAlike(
    state === "gave_up" ? "Its reason" : "Why",
    reason && !blockReasons.includes(reason) ? [reason] : [],
  );
  const setbacks = [
    ...countAlike(
      "Sent back",
      blockReasons.map((told) => `"${told}"`),
    ),
    ...countAlike(
      "Denied",
      denials.map(({ subject, reason: why }) => `${subject} (${why})`),
    ),
  ];
  // Where there is room for only one line, it is the first.
  return TURN_LABELS[state][1] === "neutral" ? [...setbacks, ...ending] : [...ending, ...setbacks];
}

export function listTurns({ timeline }: Pick<Activity, "timeline">): TurnEntry[] {
  return timeline.filter((entry) => entry.kind === "turn");
}

/** Returns each agent's turns. The agent of the newest comes first. */
export function groupByAgent(turns: TurnEntry[]): [agent: string, turns: TurnEntry[]][] {
  const agents = new Set(turns.map(({ agent }) => agent));
  return [...agents].map((id) => [id, turns.filter(({ agent }) => agent === id)]);
}

export function describeTotals(turns: TurnEntry[]): string {
  const agents = new Set(turns.map(({ agent }) => agent));
  return `${plural(agents.size, "agent")}, ${plural(turns.length, "turn")}, ${describeSize(turns)}`;
}

export function describeLostFiles(count: number): string {
  return `Uncommitted work in ${plural(count, "file")} was destroyed`;
}

export function describeUncounted(count: number): string {
  return `The files and lines leave out the oldest ${plural(count, "change")}. A turn's diff has them all.`;
}

/** Names an entry from one look at the timeline to the next. */
export function toEntryKey(entry: TimelineEntry): string {
  const where = entry.worktree?.is_here === false ? entry.worktree.id : "";
  if (entry.kind === "loss") return `loss ${entry.agent} ${entry.by} ${entry.at} ${entry.state} ${where}`;
  return `${entry.kind} ${entry.agent} ${entry.turn} ${where}`;
}

/** Returns what selects the entry's changes, for a diff or an undo. */
export function selectWork(entry: WorkEntry): { agent?: string; turn: number; worktree?: string } {
  const { kind, agent, turn } = entry;
  return { ...(kind === "turn" && { agent }), turn, ...selectWorktree(entry) };
}

/** Returns what selects the lost work. If its files are too many to name, the owner's later losses come with it. */
export function selectLoss(loss: LossEntry): Params<"changes.restore"> {
  const { agent, at, paths, was_left } = loss;
  if (was_left) return selectWorktree(loss);
  const files = paths.length <= LIMITS.claimPaths && { paths };
  return { agent: agent ?? THE_PERSON, since: at, ...files, ...selectWorktree(loss) };
}

function selectWorktree({ worktree }: Placed): { worktree?: string } {
  return worktree ? { worktree: worktree.id } : {};
}

/** Returns the words with which the apps ask before they restore a loss, or undo any other entry. */
export function describeReversal(entry: TimelineEntry): Record<"verb" | "question" | "subject" | "nothing", string> {
  if (entry.kind === "loss") {
    const nothing = "The files already hold that work.";
    const question = entry.was_left ? "Restore this work into this checkout?" : "Restore this work?";
    return { verb: "Restore", question, subject: prefixPlace(entry, describeLoss(entry)), nothing };
  }
  const work = entry.kind === "turn" ? `${entry.agent}: ${describeWork(entry)}` : describeWork(entry);
  const subject = prefixPlace(entry, work);
  const question = entry.kind === "undo" ? "Take back this undo?" : `Undo this ${entry.kind}?`;
  return { verb: "Undo", question, subject, nothing: "Its changes are no longer in the files." };
}

/** Returns the local time, such as "Thu 22:10", with the date in place of the weekday once that could mislead. */
export function describeMoment(at: string): string {
  const date = new Date(at);
  const [weekday, month, day, , time] = date.toString().split(" ");
  const isThisWeek = Math.abs(Date.now() - date.getTime()) < 6 * 86_400_000;
  return `${isThisWeek ? weekday : `${month} ${day}`} ${time?.slice(0, 5)}`;
}

function countTimes(count: number): string {
  return count === 1 ? "once" : `${count} times`;
}
