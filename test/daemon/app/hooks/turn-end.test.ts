import { describe, expect, test } from "vitest";
import { decideTurnEnd, screenStop, toErrorReview } from "../../../../daemon/app/hooks/turn-end";
import { nameEnding } from "../../../../daemon/app/hooks/turn-ending";
import { UserError } from "../../../../shared/errors";
import { LIMITS } from "../../../../shared/limits";

const IDLE = { changed: [], isWriting: false, refusals: 0, owed: [] };

test.for([
  ["that edited a file", {}, "judge"],
  ["whose command still runs", { turn: { ...IDLE, isWriting: true } }, "judge"],
  ["that was sent back", { turn: { ...IDLE, refusals: 1 } }, "judge"],
  ["with a rejected change", { turn: { ...IDLE, owed: ["p"] } }, "judge"],
  ["with an interrupted turn behind it", { turn: { ...IDLE, unjudged: {} } }, "judge"],
  ["that changed nothing", { turn: IDLE, tasks: ["build"] }, "nothing_to_judge"],
  ["during a pause", { isPaused: true, tasks: ["build"] }, "nothing_to_judge"],
  ["that is a subagent", { isSubagent: true, isInterrupted: true }, "subagent"],
  ["that the host interrupted", { isInterrupted: true, isHeld: true }, "interrupted"],
  ["that waits for approval", { isHeld: true, isPaused: true }, "held"],
  ["with a new background task", { tasks: ["server", "build"], awaited: ["server"] }, "waiting"],
  ["with a task that has excused it before", { tasks: ["server"], awaited: ["server"] }, "judge"],
  ["whose subagent is still at its task", { tasks: ["s"], awaited: ["s"], hasLiveSubagent: true }, "waiting"],
  ["whose subagent has yet to change anything", { turn: IDLE, tasks: ["s"], hasLiveSubagent: true }, "waiting"],
])("the stop of an agent %s", ([, request, expected]) => {
  expect(screenStop({ turn: { ...IDLE, changed: ["x"] }, tasks: [], awaited: [], ...request })).toBe(expected);
});

describe("the end of a turn", () => {
  const plan = (name, state) => ({
    plan: name,
    state,
    summary: `${name} is ${state}`,
    details: [`see ${name}`],
    once: [],
    fingerprint: "now",
  });
  const [PROVEN, FAILING, UNSETTLED, UNKNOWN] = [
    plan("p", "proven"),
    plan("f", "failing"),
    plan("s", "unsettled"),
    plan("u", "unknown"),
  ];
  const FRESH = {
    agent: "a",
    hasChanges: true,
    isAuditing: false,
    notes: [],
    revisions: [],
    blocks: 0,
    refusals: 0,
    fingerprint: "",
    waitsForAudit: true,
    othersFiles: [],
  };
  const decide = (decisions, facts = {}) => decideTurnEnd({ ...FRESH, decisions, ...facts });
  const stop = (warning, fields = {}) => ({ kind: "stop", warning, letGo: [], owed: [], ...fields });
  const block = (blocks) => ({ kind: "block", plans: ["f"], blocks, fingerprint: "now" });
  const letGo = (after) =>
    stop(`agent a was let go after ${after} blocks, and its work is NOT proven: f is failing`, { letGo: ["f"] });
  const stillRunning = stop(
    expect.stringMatching(/^the audit of plan s is still running, so the work is not proven yet/),
    { owed: ["s"] },
  );
  const SPENT = { blocks: LIMITS.stopBlocks, refusals: LIMITS.stopBlocks, fingerprint: "now" };
  const AUDITING = { isAuditing: true };

  test.for([
    ["no plan", [], {}, stop(undefined)],
    ["a proven plan", [PROVEN], {}, stop(undefined)],
    [
      "doubts and notes, each once",
      [UNKNOWN, UNKNOWN],
      { notes: ["a note", "u is unknown"] },
      stop("u is unknown\na note"),
    ],
    ["a failure beside a proof", [PROVEN, FAILING, UNKNOWN], {}, block(1)],
    [
      "the last block without progress",
      [FAILING],
      { ...SPENT, blocks: LIMITS.stopBlocks - 1 },
      block(LIMITS.stopBlocks),
    ],
    ["too many blocks without progress", [FAILING], SPENT, letGo(LIMITS.stopBlocks)],
    ["progress after many blocks", [FAILING], { ...SPENT, fingerprint: "earlier" }, block(1)],
    [
      "only other agents' progress",
      [FAILING],
      { ...SPENT, fingerprint: "earlier", hasChanges: false },
      letGo(LIMITS.stopBlocks),
    ],
    ["progress without end", [FAILING], { refusals: LIMITS.stopRefusals }, letGo(LIMITS.stopRefusals)],
    [
      "a running audit",
      [UNSETTLED],
      { ...AUDITING, ...SPENT },
      { kind: "wait", refusal: expect.stringContaining("plan s is still running") },
    ],
    ["an audit in the background", [UNSETTLED], { ...AUDITING, waitsForAudit: false }, stillRunning],
    [
      "an audit that was waited for too often",
      [UNSETTLED],
      { ...AUDITING, refusals: LIMITS.stopRefusals },
      stillRunning,
    ],
    ["a failure beside a running audit", [FAILING, UNSETTLED], AUDITING, block(1)],
    [
      "a running audit when the agent is let go",
      [FAILING, UNSETTLED],
      { ...AUDITING, ...SPENT },
      { letGo: ["f"], owed: ["s"] },
    ],
  ])("with %s", ([, decisions, facts, expected]) => {
    expect(decide(decisions, facts)).toMatchObject(expected);
  });

  test("a block shows three plans, the files of others, and the way out", () => {
    const failing = [..."wxyz"].map((name) => plan(name, "failing"));
    expect(decide(failing, { othersFiles: ["b.ts"] }).refusal.split("\n")).toEqual([
      ...[..."wxy"].flatMap((name) => [`The work is not done: ${name} is failing.`, `see ${name}`]),
      expect.stringContaining("Other agents are working on b.ts."),
      expect.stringContaining("plan-auditor plan block"),
    ]);
    expect(decide(failing).refusal).not.toContain("Other agents");
  });

  test.for([
    [
      new UserError("invalid_settings", "bad", undefined, ["no such mode"]),
      true,
      { kind: "block", refusal: expect.stringMatching(/bad\.\nno such mode\nPut that file back/) },
    ],
    [new UserError("invalid_settings", "bad"), false, stop("the work was not checked: bad")],
    [new UserError("ledger_damaged", "damaged"), true, stop("the work was not checked: damaged")],
  ])("with the error %s", ([error, hasEditedSettings, expected]) => {
    expect(decide([], toErrorReview(error, hasEditedSettings))).toMatchObject(expected);
  });
});

const judged = (...states) => states.map((state, plan) => ({ plan: `p${plan}`, state, summary: `it is ${state}` }));
const ALONE = { ...judged("unknown")[0], passesAlone: true };

test.for([
  ["proven", null, { decisions: judged("proven", "proven"), reasonForGivingUp: "at first" }],
  [
    "let_go",
    "it is failing",
    { decisions: judged("unknown", "failing", "failing"), reasonForGivingUp: "another plan" },
  ],
  ["gave_up", "stuck", { decisions: judged("unknown"), reasonForGivingUp: "stuck", changedTests: ["t.js"] }],
  ["gave_up", "at once", { hasChanges: false, reasonForGivingUp: "at once" }],
  ["test_change", "it changed t.js", { decisions: judged("unknown"), changedTests: ["t.js"] }],
  ["passes_alone", null, { decisions: [...judged("proven"), ALONE] }],
  ["unproven", "it is unknown", { decisions: [ALONE, ...judged("proven", "unknown")] }],
  ["unproven", "the audit of plan p0 had not ended", { decisions: judged("unsettled") }],
  ["unchecked", "no plan covers its changes", {}],
  ["unchecked", "the hooks were paused", { isPaused: true }],
  ["nothing_to_judge", null, { hasChanges: false, isPaused: true }],
])("a turn's ending is named %s: %s", ([ending, reason, facts]) => {
  expect(nameEnding({ decisions: [], hasChanges: true, changedTests: [], ...facts })).toEqual({ ending, reason });
});
