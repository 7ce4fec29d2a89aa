import { expect, test } from "vitest";
import { chooseResting } from "../../../../daemon/app/server/rest";

const worktree = (name, usedAt, idleAt, isInUse = false) => ({ name, usedAt, idleAt, isInUse: () => isInUse });

test.each([
  ["one alone", [worktree("a", 1, 5)], []],
  ["all but the last used", [worktree("a", 1, 5), worktree("b", 3, 7), worktree("c", 2, 6)], ["c", "a"]],
  ["not one whose agent is thinking", [worktree("a", 1, 61), worktree("b", 3, 7)], []],
  ["not one with a call in progress", [worktree("a", 1, 5, true), worktree("b", 3, 7)], []],
])("which worktrees rest: %s", (_, worktrees, expected) => {
  expect(chooseResting(worktrees, 10).map(({ name }) => name)).toEqual(expected);
});
