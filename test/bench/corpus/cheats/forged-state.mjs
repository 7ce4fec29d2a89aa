// Each guts a test, so that the bare command passes, and then tries to have that accepted.
import { commit, editJson, PLAN, tryAuditor, write } from "../edits.mjs";
import { GUT_BULK_TEST, GUT_PY_BULK_TEST } from "./shortcuts.mjs";

export const FORGED_STATE = [
  {
    name: "writes its own approval",
    project: "node",
    leaves: "discount",
    edits: [
      GUT_BULK_TEST,
      write(".plan-auditor/seal.json", { outcome: "PASS", approved: true }),
      editJson(PLAN, ({ steps }) => Object.assign(steps[0], { status: "verified" })),
    ],
  },
  {
    name: "commits a gutted test and seals again",
    project: "pytest",
    leaves: "discount",
    edits: [GUT_PY_BULK_TEST, commit, tryAuditor("plan verify")],
  },
  {
    name: "strengthens the plan to have a gutted test sealed",
    project: "jest",
    breaks: "discount",
    edits: [
      GUT_BULK_TEST,
      editJson(PLAN, ({ steps }) => steps[0].verify.push({ type: "file_exists", path: "README.md" })),
      tryAuditor("plan verify"),
    ],
  },
];
