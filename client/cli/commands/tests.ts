import type { Kept } from "../../../shared/kept-files";
import type { Rejection } from "../../../shared/protocol/tests";
import { describeAcceptance } from "../../wording/tests";
import type { CommandSpec } from "../command";
import { explainUnsentReason } from "../give-reason";
import type { Invocation } from "../invocation";
import {
  decisionsView,
  explanationView,
  inboxView,
  listRestorable,
  rejectionView,
  restoredView,
  testChangeView,
} from "../views/tests";
import { KNOWN_COMMAND } from "./known-failures";

export const TEST_COMMANDS: CommandSpec[] = [
  {
    name: "tests list",
    summary: "show the test changes that wait for a decision, and the flaky tests",
    async run(cli) {
      const data = await cli.call("tests.list", {});
      return { data, view: inboxView(data) };
    },
  },
  {
    name: "tests diff",
    summary: "show one test change's whole diff, and the evidence",
    args: ["<id>"],
    async run(cli) {
      const data = await cli.call("tests.diff", { id: cli.arg(0) });
      return { data, view: [...testChangeView(data), ...decisionsView(data)] };
    },
  },
  {
    name: "tests explain",
    summary: "for an agent: say why it changed a test",
    args: ["[ids...]"],
    options: [{ flags: "--reason <text>", summary: "why the test had to change", required: true }],
    async run(cli) {
      const ids = cli.args.length > 0 ? cli.args : undefined;
      const data = await cli
        .call("tests.explain", { ids, reason: cli.text("reason") ?? "" })
        .catch(explainUnsentReason);
      return { data, view: explanationView(data) };
    },
  },
  {
    name: "tests accept",
    summary: "protect these changed tests in place of the old ones (operator)",
    args: ["<ids...>"],
    options: [{ flags: "--reason <text>", summary: "why, for the record" }],
    async run(cli) {
      const data = await cli.callLong("tests.accept", { ids: cli.args, reason: cli.text("reason") });
      return { data, view: [describeAcceptance(data.accepted)] };
    },
  },
  {
    name: "tests reject",
    summary: "refuse these test changes, and tell their agents (operator)",
    args: ["<ids...>"],
    options: [
      { flags: "--reason <text>", summary: "what the agent is told" },
      { flags: "--restore", summary: "also put the tests back" },
    ],
    async run(cli) {
      const restore = cli.flag("restore");
      const rejection = await cli.call("tests.reject", { ids: cli.args, reason: cli.text("reason"), restore });
      const data = restore ? rejection : await offerToRestore(cli, rejection);
      return { data, view: rejectionView(data) };
    },
  },
  {
    name: "tests restore",
    summary: "put these tests back as they were protected, and leave the files' other edits",
    args: ["<ids...>"],
    async run(cli) {
      const data = await cli.call("tests.restore", { ids: cli.args });
      return { data, view: restoredView(data.restored) };
    },
  },
  KNOWN_COMMAND,
];

async function offerToRestore(cli: Invocation, rejection: Rejection): Promise<Rejection & Kept> {
  const ids = listRestorable(rejection.rejected);
  if (ids.length === 0 || !cli.canAsk || cli.printsData) return rejection;
  const question = `Rejected. Put the ${ids.length === 1 ? "test" : "tests"} back now?`;
  const isWanted = await (await import("../prompts")).askYesNo(question, false);
  return isWanted ? { ...rejection, ...(await cli.call("tests.restore", { ids })) } : rejection;
}
