import { resolve } from "node:path";
import type { TimelineEntry } from "../../../shared/protocol/activity";
import type { Reversal } from "../../../shared/protocol/changes";
import type { Params } from "../../../shared/protocol/methods";
import { plural } from "../../../shared/text";
import { describeReversal, selectLoss, selectWork, WRITE_VERBS } from "../../wording/activity";
import { Reading } from "../dialogs/reading";
import type { Session } from "../session";
import { dim, joinWithDots } from "../text/line";
import { hang, wrap } from "../text/wrap";

type Method = "changes.restore" | "changes.undo";

/** Shows what restoring a loss, or undoing any other entry, would write. On a yes it writes exactly that. */
export async function askToReverse(session: Session, entry: TimelineEntry): Promise<void> {
  const { verb, question, subject, nothing } = describeReversal(entry);
  const [method, params] = toCall(session, entry);
  const { files, preview } = await session.call(method, { ...params, dry_run: true });
  if (files.length === 0) return session.tell(dim(nothing));
  const reading = new Reading((width) => [
    ...wrap(subject, width),
    ...files.flatMap(({ path, status, is_binary, insertions, deletions }) =>
      hang(
        dim(`${WRITE_VERBS[status]} `),
        joinWithDots(
          { text: path.replaceAll("\n", "\\n") },
          dim(is_binary ? "binary" : `+${insertions} -${deletions}`),
        ),
        width,
      ),
    ),
  ]);
  const describeDone = (done: Reversal): string =>
    `${entry.kind === "loss" ? "Restored" : "Undone in"} ${plural(done.files.length, "file")}. You can undo that from the timeline.`;
  session.dialog = {
    title: () => question,
    hints: () => [
      ["y", verb.toLowerCase()],
      ["j/k", "scroll"],
      ["n/Esc", "cancel"],
    ],
    lines: (size) => reading.lines(size),
    async press(key) {
      if (key.name === "y" && reading.hasReachedEnd) {
        // After a refusal, the files may no longer be as the box says.
        session.dialog = undefined;
        await session.change(method, { ...params, expected: preview }, describeDone);
      } else if (key.name === "n" || key.name === "q" || key.name === "escape") session.dialog = undefined;
      else reading.press(key);
    },
  };
}

function toCall({ client }: Session, entry: TimelineEntry): [Method, Params<Method>] {
  if (entry.kind !== "loss") return ["changes.undo", selectWork(entry)];
  const selection = selectLoss(entry);
  // The app may have been started in any folder.
  return [
    "changes.restore",
    {
      ...selection,
      paths: selection.paths?.map((path) => resolve(entry.worktree?.path ?? client.workspace.root, path)),
    },
  ];
}
