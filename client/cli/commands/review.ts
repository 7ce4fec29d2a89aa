// The agent's side of a review.
import { dirname } from "node:path";
import { EXIT, type ExitCode, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { ReviewStatus } from "../../../shared/protocol/review";
import { plural } from "../../../shared/text";
import type { CommandSpec } from "../command";
import { parseDuration } from "../duration";
import { SELECTOR_OPTIONS, selectorOf, TASK_OPTIONS } from "../selector";
import { toned } from "../view";
import * as views from "../views/review";

const EXIT_BY_STATUS: Record<ReviewStatus, ExitCode> = {
  approved: EXIT.ok,
  completed: EXIT.ok,
  changes_requested: EXIT.failed,
  rejected: EXIT.refused,
  withdrawn: EXIT.refused,
  proposed: EXIT.unknown,
};
/** UTF-16, or UTF-8 of any script. The daemon counts the characters. */
const MAX_ANSWER_BYTES = 3 * LIMITS.answerCharacters;

export const REVIEW_COMMANDS: CommandSpec[] = [
  {
    name: "plan validate",
    summary: "check a plan.md or a bundle, and list every error with its line",
    args: ["<markdown-file>"],
    errorKeys: () => ({ valid: false }),
    async run(cli) {
      const data = await cli.call("plan.validate", { path: cli.arg(0) });
      if (data.valid) return { data, view: [toned("good", "Plan is valid.")] };
      return { data, view: data.errors.map((error) => toned("bad", error)), exitCode: EXIT.refused };
    },
  },
  {
    name: "plan submit",
    summary: "propose a bundle to the person, as a plan's next revision",
    args: ["<directory>"],
    options: [
      ...TASK_OPTIONS,
      { flags: "--review-pass <id>", summary: "for a follow-up plan: the pass that its findings are in" },
      { flags: "--finding <id>", summary: "a finding that completing it resolves; may be repeated", repeats: true },
    ],
    async run(cli) {
      const { task, name } = selectorOf(cli);
      const origin = { review_pass: cli.text("reviewPass"), findings: cli.list("finding") };
      const data = await cli.call("plan.submit", { bundle: cli.arg(0), task, name, ...origin });
      return { data, view: views.submittedView(data) };
    },
  },
  {
    name: "plan show",
    summary: "print a submitted plan with its checks, questions and comments",
    args: ["[plan]"],
    options: SELECTOR_OPTIONS,
    async run(cli) {
      const data = await cli.call("plan.show", selectorOf(cli, cli.args[0]));
      return { data, view: views.planView(data) };
    },
  },
  {
    name: "plan feedback",
    summary: "print the person's answers, comments and questions",
    args: ["[plan]"],
    options: SELECTOR_OPTIONS,
    async run(cli) {
      const data = await cli.call("plan.feedback", selectorOf(cli, cli.args[0]));
      return { data, view: views.feedbackView(data) };
    },
  },
  {
    name: "plan wait",
    summary: "wait for the decision: exit 0 approved, 1 sent back, 2 rejected, 3 a question or the timeout",
    args: ["[plan]"],
    options: [
      ...SELECTOR_OPTIONS,
      { flags: "--timeout <duration>", summary: "give up after this many seconds, or a time such as 10m" },
    ],
    exitCodes: { not_found: EXIT.refused },
    async run(cli) {
      const timeout = cli.text("timeout");
      const seconds = timeout?.match(/[a-z]$/i) ? parseDuration(timeout, "--timeout") : cli.number("timeout");
      const data = await cli.callLong("plan.wait", { ...selectorOf(cli, cli.args[0]), seconds });
      return { data, view: views.waitView(data), exitCode: EXIT_BY_STATUS[data.status] };
    },
  },
  {
    name: "plan answer",
    summary: "answer a question that the person asked",
    args: ["<thread-id>", "[markdown]"],
    options: [
      ...SELECTOR_OPTIONS,
      { flags: "--file <path>", summary: "read the Markdown from a file, or - for stdin" },
    ],
    async run(cli) {
      const [thread = "", inline] = cli.args;
      const file = cli.text("file");
      if ((file === undefined) === (inline === undefined))
        throw new UserError("bad_usage", "give the answer either as an argument or with --file", "Give one.");
      const answer =
        file === undefined
          ? { markdown: inline ?? "" }
          : {
              markdown: await (await import("../read-input")).readInput(file, MAX_ANSWER_BYTES),
              base: dirname(file),
              label: file === "-" ? "stdin" : file,
            };
      const data = await cli.call("plan.answer", { ...selectorOf(cli), thread, ...answer });
      return { data, view: [`Answered in thread ${data.thread_id}.`] };
    },
  },
  {
    name: "plan claim",
    summary: "take over a submitted plan, with what waits in its inbox",
    args: ["[plan]"],
    options: SELECTOR_OPTIONS,
    async run(cli) {
      const data = await cli.call("plan.claim", selectorOf(cli, cli.args[0]));
      const waiting = data.waiting > 0 ? ` Read its ${plural(data.waiting, "message")}: plan-auditor plan inbox` : "";
      return { data, view: [`Plan ${data.plan_id} is yours.${waiting}`] };
    },
  },
  {
    name: "plan inbox",
    summary: "print, once, the comments, questions and decisions that wait for this agent",
    options: [{ flags: "--task <id>", summary: "those of this task, whoever calls" }],
    async run(cli) {
      const data = await cli.call("plan.inbox", { task: cli.text("task") });
      return { data, view: views.inboxView(data) };
    },
  },
  {
    name: "plan withdraw",
    summary: "take back a plan that is not approved; after a rejection only the operator may",
    args: ["[plan]"],
    options: SELECTOR_OPTIONS,
    async run(cli) {
      const data = await cli.call("plan.withdraw", selectorOf(cli, cli.args[0]));
      return { data, view: [`Plan ${data.plan_id} is withdrawn. Its history is kept.`] };
    },
  },
];
