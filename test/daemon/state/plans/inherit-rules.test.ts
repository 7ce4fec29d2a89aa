import { expect, test } from "vitest";
import { decideInheritance } from "../../../../daemon/state/plans/inherit-rules";

const TASK = {
  state: "sealed",
  isPermanent: false,
  own: "none",
  isBorrowed: false,
  file: "absent",
  isOlderThanWorktree: true,
  isAgents: false,
  hasPermanent: () => true,
  isCommittedInParent: () => false,
  isUntouched: () => true,
};
const PERMANENT = { isPermanent: true, isOlderThanWorktree: false };
const EDITED = { file: "different", isUntouched: () => false };

test.each([
  ["a permanent plan, even one sealed later", PERMANENT, "borrow"],
  ["a permanent plan whose file was weakened first", { ...PERMANENT, ...EDITED }, "borrow"],
  ["an amendment, with the old file", { ...PERMANENT, own: "same_plan", file: "different" }, "borrow"],
  ["an amendment that was merged", { ...PERMANENT, ...EDITED, own: "same_plan", file: "same" }, "borrow"],
  ["an amendment of a file that the worktree edited", { ...PERMANENT, ...EDITED, own: "same_plan" }, "leave"],
  ["the person's uncommitted task", {}, "borrow"],
  ["a task on another branch", { isCommittedInParent: () => true }, "take"],
  ["a task that was begun later", { isOlderThanWorktree: false }, "leave"],
  ["a later task whose file has arrived", { isOlderThanWorktree: false, file: "same" }, "take"],
  ["an agent's own task", { isAgents: true }, "leave"],
  ["an agent's task, when nothing else would gate", { isAgents: true, hasPermanent: () => false }, "borrow"],
  ["an amended task that it borrows", { own: "same_plan", isBorrowed: true }, "borrow"],
  ["the next task of the same name", { own: "other_plan", file: "different" }, "leave"],
  ["the end of a borrowed task", { state: "completed", own: "same_plan" }, "take"],
  ["the end of a task whose file it has", { state: "completed", own: "same_plan", file: "same" }, "leave"],
  ["the end of the permanent plan", { state: "retired", isPermanent: true, own: "same_plan", file: "same" }, "take"],
  ["a task that had ended, whose file it has", { state: "completed", file: "same" }, "take"],
])("%s", (_, differences, expected) => {
  expect(decideInheritance({ ...TASK, ...differences })).toBe(expected);
});
