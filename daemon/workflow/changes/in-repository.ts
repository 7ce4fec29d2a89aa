// The `changes` commands, from any checkout and on any other.
import { resolve } from "node:path";
import { UserError } from "../../../shared/errors";
import {
  type ChangeDiff,
  type ChangeList,
  type Loss,
  type Reversal,
  THE_PERSON,
} from "../../../shared/protocol/changes";
import type { ParsedParams } from "../../../shared/protocol/methods";
import type { Place } from "../../../shared/schemas/doctor";
import type { Call } from "../../state/context/call";
import { withNamedPlace } from "../../state/context/places";
import { requireOperator } from "../../state/operator/authorise";
import { joinLosses, listLeftWork, listLostCommits } from "./left-work";
import { diffJournal, listJournal } from "./list";
import { restoreWork } from "./restore";
import { restoreLeftWork } from "./restore-left";
import { findNamedPlace, placeCommand, placeReversal } from "./route";
import { createPathTest } from "./select";
import { undoWork } from "./undo";

/** Lists one checkout's changes and losses. Unless another is named, the work left in removed ones comes with them. */
export async function listChanges(call: Call, params: ParsedParams<"changes.list">): Promise<ChangeList> {
  const { agent, paths, since, turn } = params;
  const named = await findNamedPlace(call, params);
  const own = named
    ? placeList(await withNamedPlace(call, named, (there) => listJournal(there, params)), named.place)
    : await listJournal(call, params);
  if (turn !== undefined || named?.place.is_removed === false) return own;
  const sinceMs = since === undefined ? 0 : Date.parse(since);
  const isNamed = ({ worktree }: { worktree?: Place | undefined }): boolean =>
    !named || worktree?.id === named.place.id;
  const isWanted = (loss: Loss): boolean => {
    const locate = (path: string): string => resolve(loss.worktree?.path ?? "/", path);
    const isOwner = agent === undefined || (loss.agent ?? THE_PERSON) === agent;
    return isOwner && isNamed(loss) && (paths?.some((path) => createPathTest(locate(path))(locate(loss.path))) ?? true);
  };
  const commits = (agent ?? paths) === undefined ? (await listLostCommits(call, sinceMs)).filter(isNamed) : [];
  const losses = joinLosses(own.losses, (await listLeftWork(call, sinceMs)).filter(isWanted));
  return { ...own, losses, lost_commits: commits.length > 0 ? commits : undefined };
}

/** Says which checkout a list is of. A removed one's own losses have no files to go back into, so they are left out. */
export function placeList(list: ChangeList, worktree: Place): ChangeList {
  const losses = worktree.is_removed ? [] : list.losses;
  return {
    ...list,
    worktree,
    losses: losses.map((loss) => ({ ...loss, restore: placeCommand(loss.restore, worktree), worktree })),
  };
}

export async function diffChanges(call: Call, params: ParsedParams<"changes.diff">): Promise<ChangeDiff> {
  const named = await findNamedPlace(call, params);
  const diff = (there: Call): Promise<ChangeDiff> => diffJournal(there, params, call.services.workspace.root);
  return named ? withNamedPlace(call, named, diff) : diff(call);
}

export async function restoreChanges(call: Call, params: ParsedParams<"changes.restore">): Promise<Reversal> {
  const named = await findNamedPlace(call, params);
  if (named?.place.is_removed) return restoreLeftWork(call, named, params);
  if (params.into !== undefined) {
    const hint = "Name it with --worktree. See the command: plan-auditor changes list";
    throw new UserError("bad_usage", "--into is only for the work that was left in a removed worktree", hint);
  }
  if (!named) return restoreWork(call, params);
  return placeReversal(await withNamedPlace(call, named, (there) => restoreWork(there, params)), named.place);
}

export async function undoChanges(call: Call, params: ParsedParams<"changes.undo">): Promise<Reversal> {
  const named = await findNamedPlace(call, params);
  if (!named) return undoWork(call, params);
  const { place } = named;
  if (place.is_removed) {
    const hint = `See what was left in it: ${placeCommand("plan-auditor changes list", place)}`;
    throw new UserError("wrong_status", `the worktree ${place.path} was removed, so it has no files to change`, hint);
  }
  const undo = async (there: Call): Promise<Reversal> => {
    // A worktree may have a passphrase of its own.
    await requireOperator(there.services.ledger, there.caller, "changes undo");
    return undoWork(there, params);
  };
  return placeReversal(await withNamedPlace(call, named, undo), place);
}
