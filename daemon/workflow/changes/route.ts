// Which checkout a `changes` command is about.
import { UserError } from "../../../shared/errors";
import { type Reversal, THE_PERSON } from "../../../shared/protocol/changes";
import type { ParsedParams } from "../../../shared/protocol/methods";
import type { Place } from "../../../shared/schemas/doctor";
import { nameSome, quoteCommand } from "../../../shared/text";
import type { Call } from "../../state/context/call";
import { listLivePlaces, type PlacedWorkspace, readEachPlace, selectPlace } from "../../state/context/places";
import { catchUpJournal } from "./reverse";

type Params = ParsedParams<"changes.list">;

const HAS_WORK = `
  SELECT 1 FROM journal WHERE agent = coalesce(:agent, agent) AND turn = coalesce(:turn, turn) AND at_ms >= :sinceMs
  UNION ALL SELECT 1 FROM losses WHERE at_ms >= :sinceMs AND iif(:turn IS NULL, details ->> 'owner' = :agent, details ->> 'turn' = :turn)`;

/**
 * Returns the checkout that is named, or the only one that has the named agent's or turn's work, if this one has none of
 * it. Otherwise it is this one, and the result is undefined.
 */
export async function findNamedPlace(call: Call, params: Params): Promise<PlacedWorkspace | undefined> {
  const { worktree, agent = null, since } = params;
  if (worktree !== undefined) return selectPlace(call, worktree);
  const turn = typeof params.turn === "number" ? params.turn : null;
  if (agent === THE_PERSON || (agent ?? turn) === null) return undefined;
  const others = listLivePlaces(call.services).filter(({ isHere }) => !isHere);
  if (others.length === 0) return undefined;
  const values = { agent, turn, sinceMs: since === undefined ? 0 : Date.parse(since) };
  const hasWork = async ({ services }: Call): Promise<boolean> =>
    services.ledger.read((db) => db.get(HAS_WORK, values)) !== undefined;
  if (await hasWork(call)) return undefined;
  // The work of an agent with no hooks is journalled only by a scan.
  await catchUpJournal(call.services);
  if (await hasWork(call)) return undefined;
  const places = (await readEachPlace(call, others, hasWork)).flatMap(({ place, found }) => (found ? place : []));
  if (places.length <= 1) return others.find(({ place }) => place === places[0]);
  throw new UserError(
    "bad_usage",
    `that work is in other worktrees: ${nameSome(places.map(({ name }) => name))}`,
    "Name one with --worktree.",
  );
}

/** Makes a `changes` command about that checkout work from this one. */
export function placeCommand(command: string, { is_here, is_removed, id, path }: Place): string {
  return is_here ? command : `${command} ${quoteCommand(["--worktree", is_removed ? id : path])}`;
}

export function placeReversal(reversal: Reversal, place: Place): Reversal {
  if (place.is_here) return reversal;
  return { ...reversal, undo: reversal.undo && placeCommand(reversal.undo, place), worktree: place };
}
