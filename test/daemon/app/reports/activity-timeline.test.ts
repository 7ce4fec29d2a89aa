import { expect, test } from "vitest";
import { buildTimeline, listLosses, sortTimeline } from "../../../../daemon/app/reports/activity-timeline";

const at = (hour) => new Date(hour * 3_600_000).toISOString();
const record = (type, hour, data, actor = "agent:a") => ({
  type,
  actor,
  at: at(hour),
  data: { agent: "a", turn: 1, ...data },
});
const began = (hour, data = {}) => record("turn.began", hour, { at: at(hour), prompt: "do it", ...data });
const ended = (hour, data = {}) =>
  record("turn.ended", hour, { at: at(hour), ending: "proven", reason: null, ...data });
const change = (hour, fields = {}) => ({
  path: "x",
  status: "modified",
  agent: "a",
  turn: 1,
  cause: "edit",
  at: at(hour),
  insertions: 2,
  deletions: 1,
  ...fields,
});
const loss = (hour, fields = {}) => ({
  path: "x",
  agent: "a",
  by: "b",
  at: at(hour),
  restore: "put it back",
  ...fields,
});
const open = (state, turn = 1) => [{ agent: "a", turn, state }];

// The period begins at hour 10.
test.for([
  [
    "a turn with its prompt, its end and the sum of its edits",
    {
      records: [began(11), ended(14, { ending: "gave_up", reason: "stuck" })],
      changes: [change(12), change(13, { cause: "command" })],
    },
    [
      {
        prompt: "do it",
        at: at(11),
        ended_at: at(14),
        state: "gave_up",
        reason: "stuck",
        insertions: 4,
        deletions: 2,
        files: [{ path: "x" }],
      },
    ],
  ],
  [
    "a turn that reaches into the period, whole",
    { records: [began(8), ended(11)], changes: [change(9)] },
    [{ at: at(8), insertions: 2 }],
  ],
  [
    "nothing of what was over before it",
    {
      records: [began(7), ended(9), record("changes.undone", 9, { paths: [] })],
      changes: [change(8)],
      losses: [loss(9)],
    },
    [],
  ],
  [
    "an old turn that still goes on",
    { records: [began(2)], open: open("working") },
    [{ state: "working", ended_at: null }],
  ],
  ["a turn that waits for a task", { records: [began(11)], open: open("waiting") }, [{ state: "waiting" }]],
  ["a turn that never ended as silent", { records: [began(11)], open: open("working", 2) }, [{ state: "silent" }]],
  ["no turn for an idle agent", { open: open("working") }, []],
  ["a turn that no prompt began", { records: [ended(12)], changes: [change(11)] }, [{ prompt: null, at: at(11) }]],
  ["an event that waited for the ledger at its own time", { records: [began(15, { at: at(11) })] }, [{ at: at(11) }]],
  [
    "the work of an agent with no hooks",
    { changes: [change(11, { cause: "claim" })] },
    [{ state: "released", blocks: [] }],
  ],
  [
    "blocks and denials in their turns",
    {
      records: [
        record("agent.blocked", 11, { reason: "red" }),
        record("agent.denied", 12, { turn: 2, subject: "rm x" }),
      ],
    },
    [
      { turn: 2, blocks: [], denials: [{ subject: "rm x" }] },
      { turn: 1, blocks: [{ reason: "red" }], denials: [] },
    ],
  ],
  ["no turn for a block that names none", { records: [record("agent.blocked", 11, { turn: undefined })] }, []],
  [
    "two agents' turns of one number apart",
    { changes: [change(11), change(12, { agent: "b" })] },
    [{ agent: "b" }, { agent: "a" }],
  ],
  [
    "no turn for a pull",
    { changes: [change(11, { cause: "git" }), change(12, { cause: "outside", agent: null })] },
    [],
  ],
  [
    "what became of each file",
    {
      changes: [
        ...["new", "scratch"].map((path) => change(11, { path, status: "added" })),
        change(12, { path: "new", insertions: null, deletions: null }),
        ...["scratch", "gone"].map((path) => change(13, { path, status: "deleted" })),
      ],
    },
    [
      {
        files: [
          { path: "new", status: "added", insertions: 2 },
          { path: "gone", status: "deleted" },
        ],
      },
    ],
  ],
  [
    "the losses of one moment together, unless they fared differently",
    {
      losses: [
        loss(11),
        loss(11, { path: "y" }),
        loss(11, { path: "z", is_restored: true }),
        loss(12, { is_quiet: true }),
      ],
    },
    [
      { state: "discarded" },
      { state: "restored", paths: ["z"] },
      { state: "lost", paths: ["x", "y"], restore: "put it back" },
    ],
  ],
  [
    "a restore with its ignored files, and an undo",
    {
      records: [
        record("changes.restored", 11, { paths: ["x", ".env"] }),
        record("changes.undone", 12, { turn: 2, paths: ["x"] }, "operator"),
      ],
      changes: [change(11, { cause: "restore" }), change(12, { cause: "undo", turn: 2, agent: null, insertions: 7 })],
    },
    [
      { kind: "undo", agent: null, turn: 2, insertions: 7 },
      { kind: "restore", agent: "a", files: [{ path: "x" }, { path: ".env" }] },
    ],
  ],
])("the timeline has %s", ([, facts, expected]) => {
  const none = { records: [], changes: [], losses: [], open: [] };
  const all = { since: at(10), ...none, ...facts };
  const timeline = sortTimeline([...buildTimeline(all).reverse(), ...listLosses(all.losses, all.since)]);
  expect(timeline).toMatchObject(expected);
});
