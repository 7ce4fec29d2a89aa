import { describeLostCommits, labelPlace, prefixPlace } from "../../../shared/describe-place";
import type { ChangeList, JournalChange, Loss, Reversal } from "../../../shared/protocol/changes";
import type { Placed } from "../../../shared/schemas/doctor";
import { nameSome, plural } from "../../../shared/text";
import { type Block, indented, tableOr, toned } from "../view";
import { section } from "./parts";

const NOTHING = {
  restore: "There is nothing to put back. See the changes and losses: plan-auditor changes list",
  undo: "There is nothing to take out.",
};
const ACTIONS = { added: "create", modified: "change", deleted: "delete" };

export function journalView({ changes, unlisted, losses, lost_commits = [], worktree }: ChangeList): Block[] {
  const rows = changes.map((change) => {
    const { id, at, agent, turn, cause, status, path } = change;
    return [
      String(id),
      toLocalTime(at),
      agent ?? "person",
      String(turn ?? ""),
      cause,
      `${status} ${countLines(change)}`.trim(),
      path,
    ];
  });
  const cut =
    unlisted > 0 ? [`${plural(unlisted, "older change")} not shown. Choose with --agent, --path or --turn.`] : [];
  const open = losses.filter((loss) => !loss.is_restored);
  const left = [
    ...describeLosses(open.filter((loss) => loss.was_left)),
    ...lost_commits.flatMap((lost) => [prefixPlace(lost, describeLostCommits(lost)), `  ${lost.restore}`]),
  ];
  return [
    ...nameOtherPlace({ worktree }),
    tableOr("No changes.", ["ID", "TIME", "AUTHOR", "TURN", "BY", "CHANGE", "FILE"], rows),
    ...cut,
    ...section("Destroyed, and not put back:", describeLosses(open.filter((loss) => !loss.was_left))),
    ...section("Left in removed worktrees:", left),
  ];
}

export function reversalView(kind: "restore" | "undo", { files, undo, worktree }: Reversal): Block[] {
  if (files.length === 0) return [NOTHING[kind]];
  const lines = indented(
    files.map((file) =>
      `${ACTIONS[file.status]} ${file.path} ${file.is_binary ? "(binary)" : countLines(file)}`.trim(),
    ),
  );
  const count = `${plural(files.length, "file")}${worktree ? ` in the worktree ${labelPlace(worktree)}` : ""}`;
  if (undo === null) return [`The ${kind} would write ${count}:`, ...lines];
  const done = `${kind === "restore" ? "Restored" : "Took the work out of"} ${count}:`;
  return [toned("good", done), ...lines, `To take that back: ${undo}`];
}

function nameOtherPlace({ worktree }: Placed): string[] {
  return worktree?.is_here === false ? [`In the worktree ${labelPlace(worktree)}, ${worktree.path}:`] : [];
}

function describeLosses(losses: Loss[]): string[] {
  const groups = new Map<string, Loss[]>();
  for (const loss of losses) groups.set(loss.restore, (groups.get(loss.restore) ?? []).concat(loss));
  return [...groups].flatMap(([restore, lost]) => {
    const { at, agent, by, worktree, was_left } = lost[0] as Loss;
    const files = nameSome(lost.map(({ path }) => path));
    if (was_left) return [`${toLocalTime(at)} ${prefixPlace({ worktree }, files)}`, `  ${restore}`];
    return [
      `${toLocalTime(at)} ${by ?? "the person"} destroyed the work of ${agent ?? "the person"} in ${files}`,
      `  ${restore}`,
    ];
  });
}

function countLines({ insertions, deletions }: Pick<JournalChange, "insertions" | "deletions">): string {
  return insertions || deletions ? `+${insertions} -${deletions}` : "";
}

/** Sweden writes its dates as ISO 8601 does. */
function toLocalTime(at: string): string {
  return new Date(at).toLocaleString("sv-SE");
}
