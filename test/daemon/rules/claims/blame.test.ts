import { expect, test } from "vitest";
import { chooseSuspect } from "../../../../daemon/rules/claims/blame";

const COMMAND = { cause: "shell", fromMs: 100, isScanned: true, writes: [], names: [], standing: "running" };
const CLAIM = { cause: "claim", isScanned: false, standing: "background" };

test.for([
  ["the one that writes it, before the one that names it", { writes: ["f"] }, { names: ["f"], fromMs: 200 }, {}, "a"],
  ["the one that names it, before its holder", { names: ["f"] }, {}, { holders: ["b"] }, "a"],
  ["its holder, of two that name it", { names: ["f"] }, { names: ["f"], fromMs: 200 }, { holders: ["a"] }, "a"],
  ["its holder, before a newer command", {}, { fromMs: 200 }, { holders: ["a"] }, "a"],
  ["a holder with no hooks, before any command", CLAIM, {}, { holders: ["a"] }, "a"],
  ["the command that has ended, before one that runs", { standing: "ended" }, { fromMs: 200 }, {}, "a"],
  ["the newer of two commands", {}, { fromMs: 200 }, {}, "b"],
  ["a command, before a newer one in the background", {}, { fromMs: 200, standing: "background" }, {}, "a"],
  ["a scanned command, whatever the file's time", {}, CLAIM, { changedAtMs: 1 }, "a"],
  ["nobody, if it has only come into view", {}, CLAIM, { changedAtMs: 1, mayBeUncovered: true }, undefined],
  [
    "nobody, if it changed before a command that was not scanned",
    { isScanned: false },
    CLAIM,
    { changedAtMs: 1 },
    undefined,
  ],
  ["nobody, if it changed after the command", { toMs: 300 }, CLAIM, {}, undefined],
  ["nobody, once a command was left running", { writesOnlyFromMs: 300 }, CLAIM, { holders: ["a"] }, undefined],
  ["a command left running that is there to write it", { writesOnlyFromMs: 300, writes: ["f"] }, CLAIM, {}, "a"],
  ["nobody, once that is presumed over", { writesOnlyFromMs: 300, toMs: 400, writes: ["f"] }, CLAIM, {}, undefined],
  ["a command that the clock was set back under", { toMs: 50 }, CLAIM, {}, "a"],
  ["an edit of it, even if it was written again", { cause: "edit", writes: ["f"], toMs: 300 }, CLAIM, {}, "a"],
  ["nobody, for an edit of another file", { cause: "edit", writes: ["g"] }, CLAIM, { holders: ["a"] }, undefined],
])("a change is put down to %s", ([, a, b, evidence, expected]) => {
  const suspects = [
    { ...COMMAND, ...a, agent: "a" },
    { ...COMMAND, ...b, agent: "b" },
  ];
  const change = { path: "f", changedAtMs: 501, mayBeUncovered: false, holders: [], ...evidence };
  expect(chooseSuspect(suspects, change)?.agent).toBe(expected);
});
