import { describeLeftOut } from "../../../shared/describe-left-out";
import { EXIT, UserError } from "../../../shared/errors";
import type { PlanInspection } from "../../../shared/protocol/results";
import { nameSome, planFlag } from "../../../shared/text";
import { BASELINE_OPTION, type CommandSpec, PLAN_OPTION } from "../command";
import { explainUnsentReason } from "../give-reason";
import { toJson } from "../render";
import { SELECTOR_OPTIONS, selectorOf } from "../selector";
import { indented, tableOr, toned } from "../view";
import { notifySealView } from "../views/notify";
import { describeGuards, inspectionView, verifyView } from "../views/plans";
import { completionView } from "../views/review";
import { setupSealView } from "../views/worktree-setup";

export const PLAN_COMMANDS: CommandSpec[] = [
  {
    name: "plan new",
    summary: "start the next plan from the checks of the permanent one, or else the last",
    args: ["<name>"],
    options: [{ flags: "--task <text>", summary: "what the plan achieves" }],
    async run(cli) {
      const data = await cli.call("plan.new", { name: cli.arg(0), task: cli.text("task") });
      const origin = data.from ? ` with the checks of plan ${data.from}` : "";
      return {
        data,
        view: [`Wrote ${data.file}${origin}.`, `Edit it, then seal it: plan-auditor plan verify${planFlag(data.plan)}`],
      };
    },
  },
  {
    name: "plan verify",
    summary: "validate and seal; a sealed plan may only be strengthened",
    options: [PLAN_OPTION, BASELINE_OPTION, { flags: "--reseal", summary: "refused: only plan amend replaces a seal" }],
    json: "piped",
    errorKeys: () => ({ outcome: "FAIL" }),
    async run(cli) {
      if (cli.flag("reseal"))
        throw new UserError(
          "bad_usage",
          "--reseal would let anybody replace a seal",
          'The operator can: plan-auditor plan amend --reason "..."',
        );
      const data = await cli.callLong("plan.verify", { plan: cli.text("plan"), baseline: cli.flag("baseline") });
      return { data, view: verifyView(data), exitCode: data.outcome === "PASS" ? EXIT.ok : EXIT.failed };
    },
  },
  {
    name: "plan inspect",
    summary: "show a plan's steps, coverage and seal",
    options: [PLAN_OPTION, { flags: "--sealed", summary: "print the plan file as it was sealed" }],
    json: "piped",
    async run(cli) {
      const plan = cli.text("plan");
      if (cli.flag("sealed")) {
        const data = await cli.call("plan.sealed", { plan });
        return { data, view: toJson(data, 2).split("\n") };
      }
      const data = await cli.call("plan.inspect", { plan });
      const plans = (typeof data.plan_name === "string" ? [data] : Object.values(data)) as PlanInspection[];
      return { data, view: plans.flatMap(inspectionView) };
    },
  },
  {
    name: "plan amend",
    summary: "accept the finished changes to a sealed plan, its guards and its toolchain (operator)",
    options: [
      PLAN_OPTION,
      { flags: "--reason <text>", summary: "why, for the record; needed unless --from or --environment is given" },
      { flags: "--from <commit>", summary: "accept only this commit's guards, as after a pull" },
      { flags: "--environment", summary: "accept only the programs and variables of this shell" },
      { flags: "--all", summary: "also accept the files that an agent is changing in mid-turn" },
      BASELINE_OPTION,
    ],
    async run(cli) {
      const data = await cli.callLong("plan.amend", {
        plan: cli.text("plan"),
        reason: cli.text("reason"),
        from: cli.text("from"),
        environment: cli.flag("environment"),
        all: cli.flag("all"),
        baseline: cli.flag("baseline"),
      });
      return {
        data,
        view: [
          toned("good", `Plan ${data.plan} is amended and sealed.`),
          ...(data.changes.length > 0 ? ["Accepted:", ...indented(data.changes)] : ["There was no change to accept."]),
          ...describeLeftOut(data, cli.text("plan") !== undefined),
          describeGuards(data.guards),
          ...notifySealView(data.notify),
          ...setupSealView(data.setup),
          "Next: plan-auditor audit",
        ],
      };
    },
  },
  {
    name: "plan block",
    summary: "give up honestly: the agent may stop, the plan stays unproven, and the person sees why",
    options: [PLAN_OPTION, { flags: "--reason <text>", summary: "what stands in the way", required: true }],
    async run(cli) {
      const data = await cli
        .call("plan.block", { plan: cli.text("plan"), reason: cli.text("reason") ?? "" })
        .catch(explainUnsentReason);
      return { data, view: [`The reason is recorded, and you may stop. Plan ${nameSome(data.plans)} stays unproven.`] };
    },
  },
  {
    name: "plan complete",
    summary: "close a plan that is proven and, if it was submitted, approved; a permanent plan stays on",
    args: ["[plan]"],
    options: SELECTOR_OPTIONS,
    async run(cli) {
      const data = await cli.callLong("plan.complete", selectorOf(cli, cli.args[0]));
      return { data, view: completionView(data) };
    },
  },
  {
    name: "plan retire",
    summary: "close a plan without proof (operator)",
    args: ["[plan]"],
    options: [...SELECTOR_OPTIONS, { flags: "--reason <text>", summary: "why, for the record" }],
    async run(cli) {
      const data = await cli.call("plan.retire", { ...selectorOf(cli, cli.args[0]), reason: cli.text("reason") });
      return { data, view: [`Plan ${data.plan} is retired.`] };
    },
  },
  {
    name: "task list",
    summary: "list the plans",
    json: "piped",
    async run(cli) {
      const data = await cli.call("task.list", {});
      const rows = data.map(({ task_id, state, file, statuses, error }) => {
        const counts = Object.entries(statuses).map(([status, count]) => `${count} ${status}`);
        return [task_id, state, file, error ?? counts.join(", ")];
      });
      return {
        data,
        view: [tableOr("No plans. Write one with: plan-auditor init", ["TASK", "STATE", "FILE", "STEPS"], rows)],
      };
    },
  },
  {
    name: "task inspect",
    summary: "show one plan, by its id or name",
    args: ["<id>"],
    json: "piped",
    async run(cli) {
      const data = await cli.call("task.inspect", { id: cli.arg(0) });
      return { data, view: inspectionView(data) };
    },
  },
  {
    name: "request init",
    summary: "activate a request (operator)",
    options: [
      { flags: "--file <file>", summary: "the request, relative to the current folder", required: true },
      { flags: "--replace", summary: "put it in the place of the active request" },
    ],
    json: "piped",
    errorKeys: () => ({ activated: false, valid: false }),
    async run(cli) {
      const data = await cli.call("request.init", { file: cli.text("file") ?? "", replace: cli.flag("replace") });
      return { data, view: [toned("good", "The request is active."), "Next: plan-auditor plan verify"] };
    },
  },
  {
    name: "request status",
    summary: "check that the plans carry the request",
    json: "piped",
    async run(cli) {
      const data = await cli.call("request.status", {});
      if (data.errors.length === 0) return { data, view: [toned("good", "The plans match the request.")] };
      return { data, view: data.errors.map((error) => toned("bad", error)), exitCode: EXIT.failed };
    },
  },
];
