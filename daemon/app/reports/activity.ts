import type { UserError } from "../../../shared/errors";
import type { Activity, TimelineEntry } from "../../../shared/protocol/activity";
import type { ChangeList } from "../../../shared/protocol/changes";
import type { ParsedParams } from "../../../shared/protocol/methods";
import type { Place } from "../../../shared/schemas/doctor";
import type { Registry } from "../../state/agents/registry";
import type { Call } from "../../state/context/call";
import { listPlaces, readEachPlace } from "../../state/context/places";
import type { Services } from "../../state/context/services";
import { PERSON } from "../../state/journal/ownership";
import { withReadTransaction } from "../../state/transaction/transaction";
import { readChain } from "../../storage/ledger/verify";
import { placeList } from "../../workflow/changes/in-repository";
import { joinLosses, listLeftWork, listLostCommits } from "../../workflow/changes/left-work";
import { listJournal } from "../../workflow/changes/list";
import { explainUnknownAuthor, toSelection } from "../../workflow/changes/select";
import {
  ACTIVITY_RECORDS,
  type ActivityRecord,
  buildTimeline,
  listLosses,
  type OpenTurn,
  sortTimeline,
} from "./activity-timeline";
import { joinTurns } from "./activity-turns";
import { listWaiting } from "./activity-waiting";
import { reportAttention } from "./attention";

const DAY_MS = 86_400_000;

interface Happenings extends Pick<ChangeList, "losses" | "unlisted"> {
  /** Without the losses. */
  timeline: TimelineEntry[];
  /** The name that its journal has for the agent that was asked for. */
  author: string | undefined;
  /** Why that agent is not known there, if it is not. */
  unknown: UserError | undefined;
}

/** Returns what the agents have done in the repository since some time, and what waits for the person. */
export async function reportActivity(call: Call, params: ParsedParams<"activity">): Promise<Activity> {
  const sinceMs = params.since === undefined ? Date.now() - DAY_MS : Date.parse(params.since);
  const since = new Date(sinceMs).toISOString();
  const places = listPlaces(call.services).filter(({ removedMs = sinceMs }) => removedMs >= sinceMs);
  const all = await readEachPlace(call, places, (there, place) =>
    readHappenings(there, { ...params, since }, places.length > 1 ? place : undefined),
  );
  const found = all.map((each) => each.found);
  if (found.every(({ unknown }) => unknown)) throw all.find(({ place }) => place.is_here)?.found.unknown;
  const authors = found.map(({ author }) => author);
  const isWanted = (id: string | null): boolean => params.agent === undefined || authors.includes(id ?? PERSON);
  const [left, commits] = [await listLeftWork(call, sinceMs), await listLostCommits(call, sinceMs)];
  const losses = joinLosses(
    found.flatMap((each) => each.losses),
    left,
  ).filter(({ agent, by }) => isWanted(agent) || isWanted(by));
  const work = found.flatMap((each) => each.timeline).filter(({ agent }) => isWanted(agent));
  const timeline = sortTimeline([...joinTurns(work).reverse(), ...listLosses(losses, since)]);
  const attention = await reportAttention(call);
  const named = places.length > 1 ? places.map(({ place }) => place) : [];
  const waiting = listWaiting(attention, timeline, { commits, places: named }).filter(
    (item) => item.kind === "loss" || isWanted(item.agent),
  );
  const uncounted_changes = found.reduce((sum, { unlisted }) => sum + unlisted, 0);
  return { since, outcome: attention.verdict.outcome, waiting, timeline, uncounted_changes };
}

/** Reads one workspace. Its rows say that they are from `worktree`, if that is given. */
async function readHappenings(
  call: Call,
  params: ParsedParams<"activity"> & { since: string },
  worktree: Place | undefined,
): Promise<Happenings> {
  const { since } = params;
  // A turn that reaches into the period is shown from its beginning, if that is at most a day earlier.
  const records = await readActivityRecords(call.services, new Date(Date.parse(since) - DAY_MS).toISOString());
  const { open, ...agent } = await withReadTransaction(call, ({ registry }) => {
    const selection = toSelection(call, registry, params);
    // An agent that changed nothing may be known only from its turns.
    const hasTurns = records.some(({ data }) => "agent" in data && data.agent === params.agent);
    const unknown = hasTurns ? undefined : explainUnknownAuthor(registry, selection);
    return { author: selection.author, unknown, open: worktree?.is_removed ? [] : listOpenTurns(registry) };
  });
  const earliest = buildTimeline({ since, records, open, changes: [] }).at(-1)?.at ?? since;
  const from = new Date(Math.min(Date.parse(earliest), Date.parse(since))).toISOString();
  const list = await listJournal(call, { since: from });
  const { changes, losses, unlisted } = worktree ? placeList(list, worktree) : list;
  const timeline = buildTimeline({ since, records, open, changes }).map((entry): TimelineEntry => {
    const isCutOff = worktree?.is_removed && entry.kind === "turn" && entry.state === "silent";
    return isCutOff
      ? { ...entry, worktree, state: "interrupted", reason: "the worktree was removed" }
      : { ...entry, worktree };
  });
  return { ...agent, timeline, losses, unlisted };
}

function listOpenTurns(registry: Registry): OpenTurn[] {
  const { roster } = registry;
  return [...roster.agents.values()].flatMap((agent): OpenTurn[] => {
    const { id, session, holdingSinceMs = 0 } = agent;
    if (!registry.isRunning(agent)) return [];
    if (!session) return roster.holdsAny(id) ? [{ agent: id, turn: holdingSinceMs, state: "working" }] : [];
    return [{ agent: id, turn: session.turn.number, state: session.turn.isWaiting ? "waiting" : "working" }];
  });
}

async function readActivityRecords({ ledger, workers }: Services, since: string): Promise<ActivityRecord[]> {
  const found = await readChain(ledger, (chain) =>
    workers.run("findRecentRecords", { chain, types: ACTIVITY_RECORDS, since }),
  );
  return (found ?? []) as unknown as ActivityRecord[];
}
