import { expect, test } from "vitest";
import { joinTurns } from "../../../../daemon/app/reports/activity-turns";

const turn = (hour, id, prompt, fields = {}) => ({
  kind: "turn",
  agent: "a",
  at: new Date(hour * 3_600_000).toISOString(),
  worktree: id && { id },
  prompt,
  state: "nothing_to_judge",
  files: [],
  blocks: [],
  denials: [],
  ...fields,
});
const WORKED = { files: [{ path: "x" }], state: "proven" };

test.for([
  ["work that went elsewhere is one row", [turn(1, "main", "go"), turn(2, "w", null, WORKED)], ["w go"]],
  ["work in two places is two", [turn(1, "main", "go", WORKED), turn(2, "w", null, WORKED)], ["main go", "w go"]],
  [
    "the prompt is the last before it",
    [turn(1, "main", "old"), turn(2, "main", "go"), turn(3, "w", null), turn(4, "main", "new")],
    ["main old", "w go", "main new"],
  ],
  ["another agent's is not taken", [turn(1, "main", "go", { agent: "b" }), turn(2, "w", null)], ["main go", "w null"]],
  ["nor one of the same checkout", [turn(1, "w", "go"), turn(2, "w", null)], ["w go", "w null"]],
])("%s", ([, entries, expected]) => {
  expect(joinTurns(entries).map(({ worktree, prompt }) => `${worktree.id} ${prompt}`)).toEqual(expected);
});
