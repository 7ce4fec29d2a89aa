import { expect, test } from "vitest";
import { toListing } from "../../../../daemon/rules/reads/listings";
import { createEmptyReads, isComplete, withoutInferred } from "../../../../daemon/rules/reads/record";
import { carryLeftOut } from "../../../../daemon/rules/selection/carry";
import { chooseTests } from "../../../../daemon/rules/selection/choose";

const toRecord = (units: string[]) => ({
  root: "/w",
  byReader: new Map(
    units.map((unit) => [
      `/w/${unit}`,
      { ...createEmptyReads(), listed: [toListing(`/w/${unit.at(-1)}`, [".go", ".s"])] },
    ]),
  ),
  testFiles: units.map((unit) => `/w/${unit}`),
  inferred: units,
  packageFiles: [],
  written: [],
  sharesProcess: false,
  coversCommand: true,
});
const REPORT = { runners: [], tests: [], broken: [], cutShort: [] };

test.for([
  ["added", "a/README.md", "none"],
  ["added", "a/new.s", { skip: ["m/b"], first: [] }],
  ["removed", "b/old.go", { skip: ["m/a"], first: [] }],
  ["added", "c/c_test.go", { skip: ["m/a", "m/b"], first: [] }],
  ["edited", "tagged/a_test.go", { skip: ["m/a", "m/b"], first: [] }],
  ["removed", "nested/go.mod", { skip: ["m/a", "m/b"], first: [] }],
] as const)("under Go, when %s: %s", ([kind, path, choice]) => {
  const last = { passed: true, report: REPORT, record: toRecord(["m/a", "m/b"]) };
  expect(chooseTests(last, [{ kind, path: `/w/${path}` }], { isDivisible: true })).toEqual(choice);
});

test("crates whose results name the same file are run again and carried one by one", () => {
  const [failed, passed] = [
    { file: "src/lib.rs", name: "a::it", status: "failed" },
    { file: "src/lib.rs", name: "b::it", status: "passed" },
  ];
  const last = {
    passed: false,
    report: { ...REPORT, tests: [failed, passed] },
    record: toRecord(["crate:a", "crate:b"]),
  };
  expect(chooseTests(last, [], { isDivisible: true })).toEqual({ skip: ["crate:b"], first: ["crate:a"] });
  const now = { report: { ...REPORT, leftOut: ["crate:b"] }, record: toRecord(["crate:a"]) };
  expect(carryLeftOut(last, now).report.tests).toEqual([passed]);
});

test("a proof does not rely on inferred reads", () => {
  const record = toRecord(["m/a"]);
  expect([isComplete(record), withoutInferred(record)]).toMatchObject([false, { coversCommand: false, testFiles: [] }]);
});
