import { expect, test } from "vitest";
import { chooseTests } from "../../../../daemon/rules/selection/choose";
import { isBeyondSelection } from "../../../../daemon/rules/selection/tasks";
import { at, recordOf, reportOf } from "./records";

const [A, B, C] = ["a.test.js", "b.test.js", "c.test.js"];
const READERS = {
  [A]: { read: ["src/a.js", "src/common.js", "data/a.json"], sought: ["local.json"] },
  [B]: { read: ["src/b/index.js", "src/common.js"], listed: ["cases"] },
  [C]: { read: ["src/c.js"] },
  "*": { read: ["boot.js"] },
};
const KINDS = { "+": "added", "-": "removed", "~": "edited", "/": "listing" };

/** Gives the test files that run, in their order, or "whole" or "none". A change is a sign and a path. */
function choose(changes, { readers = {}, record = {}, statuses = {}, report = {}, passed = true, ...given } = {}) {
  const all = readers["x.py"] ? readers : { ...READERS, ...readers };
  const files = Object.keys(all).filter((name) => name.includes("test"));
  const last = {
    passed,
    record: recordOf(all, record),
    report: reportOf({ ...Object.fromEntries(files.map((file) => [file, "passed"])), ...statuses }, report),
  };
  const listed = changes.map((change) => ({ kind: KINDS[change[0]], path: at(change.slice(1)) }));
  const choice = chooseTests(last, listed, { isDivisible: true, ...given });
  if (typeof choice === "string") return choice;
  return [...new Set([...choice.first, ...files.filter((file) => !choice.skip.includes(file))])];
}

test.for([
  ["nothing", [], "none"],
  ["a file that nothing reads", ["~README.md", "+notes/new.md", "-src/unused.js", "~src/other.js"], "none"],
  ["a module", ["~src/a.js"], [A]],
  ["a module of two", ["~src/common.js"], [A, B]],
  ["a module of each", ["~src/common.js", "~src/c.js"], "whole"],
  ["a deleted data file", ["-data/a.json"], [A]],
  ["a file that was looked for", ["+local.json"], [A]],
  ["a new name in a listed folder", ["+cases/new.txt"], [B]],
  ["a listing that differs", ["/cases"], [B]],
  ["an edit in a listed folder", ["~cases/unread.txt"], "none"],
  ["a test file", [`~${C}`], [C]],
  ["a deleted test file", [`-${C}`], [C]],
  ["a new test file, which the runner finds", ["+d.test.js"], []],
  ["a module with another ending", ["+src/a.ts"], [A]],
  ["a file in the place of a folder", ["+src/b.js"], [B]],
  ["a folder in the place of a file", ["+src/c/index.js"], [C]],
  ["a test's snapshot", ["~__snapshots__/b.test.js.snap"], [B]],
  ["what the set-up read", ["~boot.js"], "whole"],
  ["a manifest", ["~package.json"], "whole"],
  ["new settings", ["+vitest.config.ts"], "whole"],
  ["a new mock", ["+__mocks__/fs.js"], "whole"],
  ["an installed package", ["~node_modules/.package-lock.json"], "whole"],
])("a change to %s", ([, changes, expected]) => {
  expect(choose(changes)).toEqual(expected);
});

const PYTHON = {
  readers: {
    "test_x.py": { read: ["x.py"] },
    "x.py": { read: ["y.py"] },
    "y.py": { read: ["y.csv"] },
    "test_z.py": {},
  },
  record: { sharesProcess: true },
};
const DOCTESTS = { ...PYTHON, record: { sharesProcess: true, testFiles: ["test_x.py", "test_z.py", "y.py"].map(at) } };
const HANDED_OVER = { readers: { [A]: { read: ["src/a.js"], written: ["out.db"] }, [C]: { read: ["out.db"] } } };
const BOTH_WRITE = { readers: { [A]: { read: ["src/a.js"], written: ["ran.txt"] }, [C]: { written: ["ran.txt"] } } };

test.for([
  ["the record is incomplete", [], { record: { coversCommand: false } }, "whole"],
  ["a test starts a program", ["~README.md"], { readers: { [C]: { started: ["git"] } } }, [C]],
  ["the set-up starts one", ["~README.md"], { readers: { "*": { started: ["docker"] } } }, "whole"],
  ["a linter read the file", ["~README.md"], { readers: { "-": { read: ["README.md"] } } }, []],
  ["a linter did not", ["~README.md"], { readers: { "-": { read: ["src/a.js"] } } }, "none"],
  ["the shell expands a pattern", ["+notes/new.md"], { record: { patterns: [at("notes/*.md")] } }, []],
  ["a build came first", ["+login.feature"], { followsBuild: true }, []],
  ["the check judges its output", ["~src/a.js"], { isDivisible: false }, "whole"],
  ["that check read nothing new", ["~README.md"], { isDivisible: false }, "none"],
  ["a test failed", ["~src/a.js"], { passed: false, statuses: { [C]: "failed" } }, [C, A]],
  ["a file did not load", [], { passed: false, report: { broken: [B] } }, [B]],
  ["a failed run skipped a test", [], { passed: false, statuses: { [C]: "failed", [A]: "skipped" } }, [C, A]],
  ["a failure is known", ["~README.md"], { statuses: { [C]: "failed" } }, "none"],
  ["a failure is known, and the check runs", ["~src/a.js"], { statuses: { [C]: "failed" } }, [C, A]],
  ["the stop has run a file already", [], { alsoRun: [B] }, [B]],
  ["one test reads what another writes", ["~src/a.js"], HANDED_OVER, [A, C]],
  ["the reader of that changes", [`~${C}`], HANDED_OVER, [A, C]],
  ["two tests only write one file", ["~src/a.js"], BOTH_WRITE, [A]],
  ["files share a process", ["~src/c.js"], { record: { sharesProcess: true } }, "whole"],
  ["a Python module's import read data", ["~y.csv"], PYTHON, ["test_x.py"]],
  ["a module is searched for doctests", ["~y.py"], DOCTESTS, ["test_x.py"]],
  ["a replay has another form of one", ["~test_z.py"], { ...PYTHON, isReplay: true }, ["test_z.py"]],
  ["a Python test is new", ["+test_new.py"], PYTHON, "whole"],
])("when %s", ([, changes, given, expected]) => {
  expect(choose(changes, given)).toEqual(expected);
});

const RED = { passed: false, report: reportOf({ [A]: "failed" }), fingerprint: "now" };
const SELECTED = { passed: true, isSelected: true, needsWhole: false, fingerprint: "now" };

test.for([
  ["a pass", { ...RED, passed: true }, { ...SELECTED, needsWhole: true }, false],
  ["a failed test", RED, { ...SELECTED, fingerprint: "earlier" }, false],
  ["a flake after a whole run", RED, { ...SELECTED, isSelected: false }, false],
  ["a failure that a selection of these files missed", RED, SELECTED, true],
  ["a later failure after that", RED, { ...SELECTED, passed: false, needsWhole: true }, true],
  ["a failure with no failed test", { ...RED, report: reportOf({ [A]: "passed" }) }, undefined, true],
  ["a run that was cut short", { ...RED, report: { ...RED.report, cutShort: ["killed"] } }, undefined, true],
])("whether the next run must be whole after %s", ([, run, previous, expected]) => {
  expect(isBeyondSelection(run, previous)).toBe(expected);
});
