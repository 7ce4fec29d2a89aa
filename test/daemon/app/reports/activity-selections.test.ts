import { expect, test } from "vitest";
import { reviseEnding } from "../../../../daemon/app/reports/activity-selections";

const confirmed = (at, agent = "ada") => ({ type: "selection.confirmed", at, data: { agents: [agent] } });
const missed = (at, agent) => ({ type: "selection.missed", at, data: { agent, plan: "p", failed: "adds" } });
const unproven = (at) => ({ type: "selection.unproven", at, data: { plan: "p", agents: ["ada", "bob"] } });

test.for([
  ["passes_selection", "passes_selection", [confirmed("1"), confirmed("3", "bob")]],
  ["passes_selection", "proven", [confirmed("3")]],
  ["passes_selection", "failed_later", [missed("3", "ada"), unproven("3"), confirmed("4")]],
  ["passes_selection", "unproven", [missed("3", "bob"), missed("3", null), unproven("3")]],
  ["passes_alone", "passes_alone", [unproven("3")]],
  ["passes_alone", "failed_later", [missed("3", "ada")]],
  ["let_go", "let_go", [confirmed("3")]],
])("a turn that ended as %s is shown as %s", ([ending, shown, records]) => {
  expect(reviseEnding({ agent: "ada", turn: 1, at: "2", ending, reason: null }, records).ending).toBe(shown);
});
