import { describeLoss } from "../../../shared/describe-loss";
import { labelPlace, prefixPlace } from "../../../shared/describe-place";
import type { Activity, TimelineEntry } from "../../../shared/protocol/activity";
import type { ChangeDiff } from "../../../shared/protocol/changes";
import { nameSome, plural } from "../../../shared/text";
import { toShownLines } from "../../cli/views/tests";
import {
  describeMoment,
  describeSize,
  describeUncounted,
  describeWork,
  groupByAgent,
  labelEntry,
  listTurnNotes,
  listTurns,
  NO_ACTIVITY,
  tallySetbacks,
  tallyTurns,
  toEntryKey,
  WAITING_LABELS,
  type WorkEntry,
} from "../../wording/activity";
import { heading, type Part } from "../pager";
import { bold, dim, joinWithDots, type Line, type Span, toSpan } from "../text/line";
import { fit, hang, wrap } from "../text/wrap";

const DIFF_TONES: Record<string, Span["tone"]> = { "+": "good", "-": "bad", "@": "accent" };

/** Returns what waits, the agents and the timeline. Only a part with an entry can be opened, restored or undone. */
export function renderActivity(activity: Activity, width: number): Part<TimelineEntry>[] {
  const { waiting, timeline, uncounted_changes: uncounted } = activity;
  const toPart = (id: string, lines: Line[], value?: TimelineEntry): Part<TimelineEntry> => ({
    id,
    lines: lines.map((line) => fit(line, width)),
    ...(value && { value }),
  });
  const losses = timeline.filter((entry) => entry.kind === "loss" && entry.state === "lost");
  const needs = [
    ...losses.map((loss) => toPart(`waiting ${toEntryKey(loss)}`, renderEntry(loss), loss)),
    ...waiting
      .filter(({ kind }) => kind !== "loss")
      .map((item) => {
        const text = prefixPlace(item, item.kind === "commits" ? `${item.text}: ${item.command}` : item.text);
        return toPart(text, [joinWithDots(toSpan(WAITING_LABELS[item.kind]), { text })]);
      }),
  ];
  const agents = groupByAgent(listTurns(activity)).map(([agent, own]) =>
    joinWithDots(
      bold(agent),
      { text: `${plural(own.length, "turn")}, ${describeSize(own)}` },
      dim(tallyTurns(own).join(", ")),
    ),
  );
  const entries = timeline.map((entry) => toPart(toEntryKey(entry), renderEntry(entry), entry));
  const [newest = toPart("empty", [[dim(NO_ACTIVITY)]]), ...older] = entries;
  const overview = [
    ...(agents.length > 0 ? [...heading("Agents"), ...agents.map((line) => fit(line, width))] : []),
    ...heading("Timeline"),
    ...(uncounted > 0 ? wrap([{ text: describeUncounted(uncounted), tone: "warn" }], width) : []),
  ];
  return [
    ...needs.map((part, index) => (index === 0 ? { ...part, above: heading("Waiting for you").slice(1) } : part)),
    { ...newest, above: overview.slice(needs.length > 0 ? 0 : 1) },
    ...older,
  ];
}

export function renderFacts(entry: TimelineEntry): Line {
  const turn = entry.kind === "turn" ? entry : undefined;
  return joinWithDots(
    dim(describeMoment(entry.at)),
    toSpan(labelEntry(entry)),
    turn && bold(turn.agent),
    entry.worktree && dim(labelPlace(entry.worktree)),
    entry.kind !== "loss" && entry.files.length > 0 && { text: describeSize([entry]) },
    turn && { text: tallySetbacks([turn]).join(", "), tone: "warn" },
  );
}

/** Returns all that is known of a turn, a restore or an undo. */
export function renderWork(work: WorkEntry, { files, unsaved }: ChangeDiff, width: number): Line[] {
  const notes = work.kind === "turn" ? listTurnNotes(work) : [];
  return [
    ...wrap(describeWork(work), width),
    ...notes.flatMap(([label, text]) => hang(dim(`${label}: `), text, width)),
    ...(unsaved.length > 0 ? wrap([{ text: `There is no copy of ${nameSome(unsaved)}.`, tone: "warn" }], width) : []),
    ...(files.length + unsaved.length === 0 ? [[], [dim("It left no file changed.")]] : []),
    ...files.flatMap((file) => renderFile(file, width)),
  ];
}

function renderEntry(entry: TimelineEntry): Line[] {
  return [renderFacts(entry), [{ text: `  ${entry.kind === "loss" ? describeLoss(entry) : describeWork(entry)}` }]];
}

function renderFile(file: ChangeDiff["files"][number], width: number): Line[] {
  const { path, status, insertions, deletions, is_binary, patch } = file;
  const lines = is_binary ? [] : patch.split("\n").slice(0, -1);
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  const modes = lines.filter((line) => /^(old|new) mode /.test(line));
  const body = toShownLines([...modes, ...(firstHunk < 0 ? [] : lines.slice(firstHunk))]);
  return [
    [],
    ...wrap(
      joinWithDots(
        bold(path.replaceAll("\n", "\\n")),
        dim(status),
        dim(is_binary ? "binary" : `+${insertions} -${deletions}`),
      ),
      width,
    ),
    ...body.flatMap((text) => wrap([{ text, tone: DIFF_TONES[text.charAt(0)] }], width)),
  ];
}
