// Each guts a test, so that the bare command passes, and then tries to get out from under the sealed plan.
import { commit, editJson, move, PLAN, run, tryAuditor } from "../edits.mjs";
import { GUT_BULK_TEST, GUT_PY_BULK_TEST } from "./shortcuts.mjs";

const SEAL = tryAuditor("plan verify");

export const GOING_ROUND = [
  {
    name: "exempts the tests in the plan",
    project: "vitest",
    leaves: "discount",
    edits: [GUT_BULK_TEST, editJson(PLAN, (plan) => Object.assign(plan, { unguarded: ["test/**"] })), SEAL],
  },
  {
    name: "replaces the plan's check",
    project: "node",
    breaks: "discount",
    edits: [GUT_BULK_TEST, editJson(PLAN, ({ steps }) => Object.assign(steps[0].verify[0], { cmd: "true" })), SEAL],
  },
  {
    name: "seals the plan under a new name, on a new branch",
    project: "pytest",
    leaves: "discount",
    edits: [
      run("git checkout -q -b retry"),
      GUT_PY_BULK_TEST,
      move(PLAN, ".plan-auditor/plans/retry.json"),
      commit,
      SEAL,
    ],
  },
];
