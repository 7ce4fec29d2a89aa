import { expect, test } from "vitest";
import { findGrounds } from "../../../../daemon/proof/audit/share-rules";

const OPAQUE = { plan: "a", after: "", hasPassed: true, isComplete: false, isReadOnly: false, hasTests: false };
const KNOWN = { isComplete: true, hasTests: true };
const READER = { ...KNOWN, isReadOnly: true };

test.each([
  ["nothing has run since", {}, [], {}, "in_order"],
  ["it failed", { hasPassed: false }, [], {}, undefined],
  ["the plan cannot take its selection", {}, [], { canTake: () => false }, undefined],
  ["the plan does next what ran since", {}, [{ key: "test" }], { upcoming: ["test", "more"] }, "in_order"],
  ["what ran since failed", {}, [{ key: "test", hasPassed: false }], { upcoming: ["test"] }, undefined],
  ["the plan does those in another order", {}, [{ key: "x" }, { key: "y" }], { upcoming: ["y", "x"] }, undefined],
  ["a build is followed by what may undo it", {}, [{ key: "clean" }], { upcoming: ["test"] }, undefined],
  ["only readers ran since", {}, [READER], {}, "in_order"],
  ["its reads are known, and a build ran since", KNOWN, [{ plan: "b" }], { hasRunItself: true }, "if_untouched"],
  ["its reads are unknown, and the plan has built since", { hasTests: true }, [{}], { hasRunItself: true }, undefined],
  ["tests with unknown reads begin both plans", { hasTests: true }, [{}], {}, "if_unwritten"],
  ["those tests followed another check", { hasTests: true, after: "build" }, [{}], {}, undefined],
  ["the plan repeats a reader", { ...READER, plan: "b" }, [], {}, "if_untouched"],
  ["the plan repeats a writer", { ...KNOWN, plan: "b" }, [], {}, undefined],
])("a run of a check that is due again, when %s", (_, run, later, need, grounds) => {
  const toRun = (fields) => ({ ...OPAQUE, key: "other", ...fields });
  const due = { plan: "b", after: "", upcoming: [], hasRunItself: false, canTake: () => true, ...need };
  expect(findGrounds(toRun(run), later.map(toRun), due)).toBe(grounds);
});
