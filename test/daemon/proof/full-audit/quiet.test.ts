import { expect, test } from "vitest";
import { isQuiet } from "../../../../daemon/proof/full-audit/quiet";

const NOW = 3_600_000;
const ago = (seconds) => NOW - seconds * 1000;
const agent = (more) => ({
  agents: [{ actions: [], isInTurn: false, hasUnfinishedWork: false, activeMs: 0, ...more }],
});
const command = (more = {}) => agent({ actions: [{ mayWrite: true, startedMs: ago(30), ...more }] });
const awaited = (seconds) => ({ waiters: [{ sinceMs: ago(seconds) }] });

test.for([
  ["nobody is there", true, {}],
  ["it was only just queued", false, { restedMs: ago(1) }],
  ["other checks run", false, { areChecksRunning: true, ...awaited(1) }],
  ["an agent has only just stopped", false, agent({ activeMs: ago(1) })],
  ["an agent stopped a while ago", true, agent({ activeMs: ago(3) })],
  ["an agent is thinking", false, agent({ isInTurn: true, activeMs: ago(3) })],
  ["an agent has only read for long", true, agent({ isInTurn: true, activeMs: ago(30) })],
  ["an agent's work is half done", false, agent({ isInTurn: true, hasUnfinishedWork: true })],
  ["a command runs", false, command()],
  ["a command only reads", true, command({ mayWrite: false })],
  ["a task runs in the background", false, command({ isBackground: true, task: "t" })],
  ["that task never ends", true, command({ isBackground: true, task: "t", startedMs: ago(601) })],
  ["a server runs", true, command({ isBackground: true, task: "t", isServer: true })],
  ["a process was left with no word of its end", true, command({ isBackground: true })],
  ["a command waits for it", true, { ...command(), ...awaited(1), restedMs: NOW }],
  ["it is awaited, and a later command runs", false, { ...command(), ...awaited(60) }],
  ["it is awaited, and has only just given way", false, { ...awaited(60), hasGivenWay: true, restedMs: NOW }],
])("when %s, quiet is %s", ([, expected, facts]) => {
  const calm = { nowMs: NOW, agents: [], areChecksRunning: false, restedMs: 0, hasGivenWay: false, waiters: [] };
  expect(isQuiet({ ...calm, ...facts })).toBe(expected);
});
