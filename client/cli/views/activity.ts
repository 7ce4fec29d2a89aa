// A bundle of its own, since measuring text is slow to load.
import { describeLoss } from "../../../shared/describe-loss";
import { prefixPlace } from "../../../shared/describe-place";
import type { Activity, TimelineEntry, TurnEntry, WaitingItem } from "../../../shared/protocol/activity";
import { plural, quoteCommand } from "../../../shared/text";
import {
  describeMoment,
  describeSize,
  describeTotals,
  describeUncounted,
  describeWork,
  groupByAgent,
  labelEntry,
  listTurnNotes,
  listTurns,
  NO_ACTIVITY,
  selectWork,
  tallyTurns,
  WAITING_LABELS,
} from "../../wording/activity";
import type { StatusLabel } from "../../wording/status-label";
import { type Line, toned } from "../view";
import { choosePieces, countRows, cutLine, type Piece, type Screen } from "./one-screen";

/** What gets the room on a screen that cannot hold everything, from first to last. */
const RANKS = { frame: 0, firstWaiting: 1, agent: 2, lastTurn: 3, waiting: 4, setback: 5, moment: 6, turn: 7 };
const FIRST_WAITING = 3;
const BLANK: Line = { text: "" };

interface CountedPiece extends Piece {
  /** What the last line calls it, if it is left out. */
  noun?: string;
}

/** Shows everything if that fits, and otherwise one line for each thing that matters most. `flags` are the command's. */
export function activityView(activity: Activity, screen: Screen, flags: string[]): Line[] {
  const whole = listPieces(activity, undefined).flatMap(({ lines }) => lines);
  // Measuring wide characters is slow, so only lines that may be shown are measured or cut.
  if (screen.height === Infinity) return whole;
  if (whole.length <= screen.height && countRows(whole, screen.width) <= screen.height) return whole;
  const pieces = listPieces(activity, screen.width);
  const more = toned(
    "dim",
    `All of it, with files and commands: ${quoteCommand(["plan-auditor", "activity", ...flags, "--all"])}`,
  );
  const height = screen.height - countRows([more], screen.width) - 1;
  const shown = choosePieces(pieces, { ...screen, height });
  const nouns = pieces.flatMap((piece) => (shown.includes(piece) ? [] : (piece.noun ?? [])));
  const counts = [...new Set(nouns)].map((noun) => plural(nouns.filter((each) => each === noun).length, noun));
  const leftOut = counts.length > 0 ? toned("dim", `Not shown: ${counts.join(", ")}.`) : BLANK;
  return [...shown.flatMap(({ lines }) => lines), cutLine(leftOut, screen.width), more];
}

/** With a `width`, the pieces are brief, and all lines but commands are cut to it. */
function listPieces(activity: Activity, width: number | undefined): CountedPiece[] {
  const { since, outcome, waiting, timeline, uncounted_changes: uncounted } = activity;
  const turns = listTurns(activity);
  const moments = timeline.filter(
    (entry) => entry.kind !== "turn" && (entry.kind !== "loss" || entry.state !== "lost"),
  );
  const cut = (line: Line): Line => (width === undefined ? line : cutLine(line, width));
  const frame = (...lines: Line[]): CountedPiece => ({ rank: RANKS.frame, lines: lines.map(cut) });
  const gap = width === undefined ? [BLANK] : [];
  const ages = new Map(timeline.map((entry, index) => [entry, index / timeline.length]));
  const toEntryPiece = (entry: TimelineEntry, rank: number): CountedPiece => ({
    rank: rank + (ages.get(entry) ?? 0),
    noun: entry.kind === "turn" ? "turn" : "other event",
    get lines() {
      const below = width === undefined ? listDetails(entry) : listNotes(entry).slice(0, isSetback(entry) ? 1 : 0);
      return [headline(entry), ...below].map(cut);
    },
  });
  return [
    frame({ text: `Since ${describeMoment(since)}: ${describeTotals(turns)}. The verdict is ${outcome}.` }),
    ...(uncounted > 0 ? [frame(toned("warn", describeUncounted(uncounted)))] : []),
    frame(...gap, { text: waiting.length > 0 ? `Waiting for you (${waiting.length}):` : "Nothing waits for you." }),
    ...waiting.map((item, index) => ({
      rank: index < FIRST_WAITING ? RANKS.firstWaiting : RANKS.waiting,
      noun: "waiting item",
      lines: [cut(waitingLine(item)), { text: `    ${item.command}` }],
    })),
    frame(...(timeline.length === 0 ? [{ text: NO_ACTIVITY }] : gap.length > 0 ? [] : [BLANK])),
    ...groupByAgent(turns).flatMap(([agent, own]) => [
      { rank: RANKS.agent, noun: "agent", lines: [...gap, cut(agentLine(agent, own))] },
      ...own.map((turn, index) =>
        toEntryPiece(turn, index === 0 ? RANKS.lastTurn : isSetback(turn) ? RANKS.setback : RANKS.turn),
      ),
    ]),
    ...moments.map((entry, index) => {
      const piece = toEntryPiece(entry, RANKS.moment);
      return index > 0
        ? piece
        : { ...piece, lines: [...gap, { text: "Discards, restores and undos:" }, ...piece.lines] };
    }),
  ];
}

function isSetback(entry: TimelineEntry): boolean {
  const [, tone] = labelEntry(entry);
  if (tone === "bad" || tone === "warn") return true;
  return entry.kind === "turn" && (entry.denials.length > 0 || (entry.ended_at === null && entry.blocks.length > 0));
}

function waitingLine({ kind, text, worktree }: WaitingItem): Line {
  return toLine(WAITING_LABELS[kind], `  ${WAITING_LABELS[kind][0]}: ${prefixPlace({ worktree }, text)}`);
}

function agentLine(agent: string, turns: TurnEntry[]): Line {
  return { text: `${agent}: ${plural(turns.length, "turn")}, ${describeSize(turns)}; ${tallyTurns(turns).join(", ")}` };
}

function headline(entry: TimelineEntry): Line {
  const label = labelEntry(entry);
  const what =
    entry.kind === "loss"
      ? prefixPlace(entry, describeLoss(entry))
      : `${describeSize([entry]).padEnd(18)}  ${prefixPlace(entry, describeWork(entry))}`;
  return toLine(label, `  ${describeMoment(entry.at)}  ${label[0].toLowerCase().padEnd(14)}  ${what}`);
}

function listNotes(entry: TimelineEntry): Line[] {
  return (entry.kind === "turn" ? listTurnNotes(entry) : []).map(([label, text]) => ({
    text: `    ${label}: ${text}`,
  }));
}

function listDetails(entry: TimelineEntry): Line[] {
  if (entry.kind === "loss") return entry.state === "restored" ? [] : [toned("dim", `    ${entry.restore}`)];
  const { agent, turn } = selectWork(entry);
  const command = ["plan-auditor", "changes", "diff", ...(agent ? ["--agent", agent] : []), "--turn", `${turn}`];
  const { worktree } = entry;
  if (worktree?.is_here === false) command.push("--worktree", worktree.is_removed ? worktree.id : worktree.path);
  const files = entry.files.map(({ path, status, insertions, deletions }) => ({
    text: `    ${status.padEnd(8)} ${path}${insertions + deletions > 0 ? ` +${insertions} -${deletions}` : ""}`,
  }));
  return [...listNotes(entry), ...files, ...(files.length > 0 ? [toned("dim", `    ${quoteCommand(command)}`)] : [])];
}

function toLine([, tone]: StatusLabel, text: string): Line {
  return { text, tone: tone === "neutral" || tone === "accent" ? undefined : tone };
}
