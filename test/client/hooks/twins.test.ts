import { expect, test } from "vitest";
import { markOf } from "../../../client/hooks/twins/mark";
import { findActingCall } from "../../../client/hooks/twins/rounds";

/**
 * "a:stop" is copy a's call for an event, which a "#" marks. "." ends the earliest call that acts and is not done, "x"
 * makes it fail, and "wait" is a minute. Returns, for each call, the number of the call that acts for it.
 */
function play(story: string): number[] {
  const [log, calls, running] = [[], [], []];
  let atMs = 1;
  return story.split(" ").flatMap((word) => {
    atMs += word === "wait" ? 60_000 : 1;
    if (word === "." || word === "x") log.push({ ...running.shift(), atMs, outcome: word === "x" ? "failed" : {} });
    const [copy, event] = word.split(":");
    if (!event) return [];
    const call = { agent: "A", event, isMarked: event.includes("#"), copy, pid: 1, id: `${calls.length}`, atMs };
    log.push(call);
    calls.push(call);
    const acting = findActingCall(log, call);
    if (acting === call) running.push(call);
    return Number(acting.id);
  });
}

test.for([
  ["one copy acts on each of two stops", "a:stop . a:stop .", [0, 1]],
  ["three copies at once", "a:stop b:stop c:stop .", [0, 0, 0]],
  ["three copies in turn", "a:stop . b:stop c:stop", [0, 0, 0]],
  ["copies that look alike, at once", "a:stop a:stop . a:stop a:stop .", [0, 0, 2, 2]],
  ["two stops, in turn", "a:stop . b:stop a:stop . b:stop", [0, 0, 2, 2]],
  ["two stops, with the other copy first", "a:stop b:stop . b:stop a:stop .", [0, 0, 2, 2]],
  ["a long audit", "a:stop wait . b:stop", [0, 0]],
  ["a host that stops at the first denial", "a:rm#1 . a:rm#2 . a:ls#3 . b:ls#3", [0, 1, 2, 2]],
  ["the same command twice in one batch", "a:ls#1 . b:ls#1 a:ls#1 . b:ls#1", [0, 0, 2, 2]],
  ["tools side by side", "a:ls#1 . a:cat#2 . b:ls#1 b:cat#2", [0, 1, 0, 1]],
  ["another copy, after the agent went on", "a:stop . a:edit#1 . b:stop", [0, 1, 2]],
  ["another copy, much later", "a:stop . wait b:stop", [0, 1]],
  ["a first copy that could not decide", "a:stop x b:stop . c:stop", [0, 1, 1]],
])("%s", ([, story, acting]) => {
  expect(play(story)).toEqual(acting);
});

test("Copilot's two forms of one moment are one mark, and a tool's id comes first", () => {
  expect(markOf({ timestamp: "2027-01-01T01:57:59.545Z" })).toBe(markOf({ timestamp: 1798768679545 }));
  expect([{ tool_use_id: "c", timestamp: 1 }, { timestamp: "soon" }, {}].map(markOf)).toEqual([
    "c",
    undefined,
    undefined,
  ]);
});
