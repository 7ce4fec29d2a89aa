// `changes list` and `changes diff`.
import { LIMITS } from "../../../shared/limits";
import type { ChangeDiff, ChangeList, FileDiff, JournalChange } from "../../../shared/protocol/changes";
import type { ParsedParams } from "../../../shared/protocol/methods";
import { groupBy } from "../../base/support/group-by";
import { type Registry, withRegistry } from "../../state/agents/registry";
import type { Call } from "../../state/context/call";
import { showLoss } from "../../state/journal/losses";
import type { JournalRow } from "../../state/journal/rows";
import { findUncommitted, readHistory } from "../../state/journal/uncommitted";
import type { FileSteps } from "./describe";
import { catchUpJournal } from "./reverse";
import { selectJournal, selectLost, toSelection } from "./select";

const SHOWN_CAUSES = { shell: "command", head: "git", seen: "outside" } as const;

/** Lists at most `limit` changes, the newest. */
export async function listJournal(
  call: Call,
  params: ParsedParams<"changes.list">,
  limit: number = LIMITS.listedChanges,
): Promise<ChangeList> {
  const { services } = call;
  await catchUpJournal(services);
  const { rows, losses } = await withRegistry(services, (registry) => {
    const selection = toSelection(call, registry, params);
    const lost = selection.turn === undefined ? selectLost(registry, selection) : [];
    // Whoever names files wants their whole history.
    const rows = selectJournal(registry, selection, params.paths !== undefined);
    return { rows, losses: lost.filter(({ state, isUndone }) => state !== "expected" && !isUndone) };
  });
  const changes = rows.slice(-limit);
  const request = { store: services.ledger.files.contents, changes };
  const counts = changes.length > 0 ? await services.workers.run("countChangedLines", request) : [];
  return {
    changes: counts.map((counted, at) => showChange(changes[at] as JournalRow, counted)),
    unlisted: rows.length - changes.length,
    losses: losses.slice(-limit).map(showLoss),
  };
}

/** `root` is the workspace in any live checkout, which says where in the repository the files lie. */
export async function diffJournal(call: Call, params: ParsedParams<"changes.diff">, root: string): Promise<ChangeDiff> {
  const { services } = call;
  await catchUpJournal(services);
  const files = await withRegistry(services, (registry) => {
    const rows = selectJournal(registry, toSelection(call, registry, params));
    return [...groupBy(rows, ({ path }) => path)].map(([path, steps]) => toFileSteps(registry, path, steps));
  });
  files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return services.workers.run("buildPatches", {
    root,
    store: services.ledger.files.contents,
    files,
  });
}

/** All of an author's uncommitted changes to a file are shown against HEAD, so that they apply without anybody else's. */
function toFileSteps({ journal }: Registry, path: string, steps: JournalRow[]): FileSteps {
  const first = steps[0] as JournalRow;
  const file = findUncommitted(journal.db, path);
  const own =
    file && first.id >= file.sinceId && readHistory(journal, file).rows.filter(({ agent }) => agent === first.agent);
  const isWhole = own && own.length === steps.filter(({ agent }) => agent === first.agent).length;
  return { path, steps, bases: isWhole ? [file.committed, first.before] : [first.before] };
}

function showChange({ id, agent, turn, cause, atMs }: JournalRow, counted: Omit<FileDiff, "patch">): JournalChange {
  const { path, status, insertions, deletions, is_binary } = counted;
  return {
    id,
    path,
    status,
    agent: (cause !== "head" && agent) || null,
    turn: (cause !== "head" && turn) || null,
    cause: cause === "shell" || cause === "head" || cause === "seen" ? SHOWN_CAUSES[cause] : cause,
    at: new Date(atMs).toISOString(),
    insertions: is_binary ? null : insertions,
    deletions: is_binary ? null : deletions,
  };
}
