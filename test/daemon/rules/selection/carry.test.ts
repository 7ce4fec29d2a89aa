import { expect, test } from "vitest";
import { collectTestReads } from "../../../../daemon/rules/reads/record";
import { carryLeftOut } from "../../../../daemon/rules/selection/carry";
import { at, recordOf, reportOf } from "./records";

const LAST = {
  report: reportOf({ "test_a.py": "passed", "test_b.py": "passed", "test_gone.py": "passed" }),
  record: recordOf({
    "test_a.py": { read: ["a.py"] },
    "test_b.py": { read: ["b.py"] },
    "test_gone.py": {},
    "b.py": { read: ["b.csv"] },
    "*": { read: ["pytest.ini"] },
  }),
};
const NOW = {
  report: reportOf({ "test_a.py": "failed" }, { leftOut: ["test_b.py"] }),
  record: recordOf({ "test_a.py": { read: ["new.py"] }, "*": { read: ["test_b.py"] } }),
};

test("only a file that the runner found and left out keeps its results", () => {
  const { tests } = carryLeftOut(LAST, NOW).report;
  expect(tests.map(({ file, status }) => `${file} ${status}`)).toEqual(["test_a.py failed", "test_b.py passed"]);
});

test.for([
  ["test_a.py", ["test_a.py", "new.py", "pytest.ini"]],
  ["test_b.py", ["test_b.py", "b.py", "b.csv", "pytest.ini"]],
  ["test_gone.py", undefined],
])("what %s is then known to read", ([file, read]) => {
  const reads = collectTestReads(carryLeftOut(LAST, NOW).record, at(file));
  expect(reads?.read.sort()).toEqual(read?.map(at).sort());
});

test("a runner that cannot select has run everything, so nothing is carried", () => {
  const whole = { ...NOW, report: reportOf({ "test_a.py": "passed" }) };
  expect(carryLeftOut(LAST, whole)).toEqual(whole);
});
