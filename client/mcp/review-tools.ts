import * as z from "zod";
import * as views from "../cli/views/review";
import { type Tool, tool } from "./tool";

/** Hosts give up on a tool after a minute unless they are told otherwise. */
const WAIT_SECONDS = 50;

const task = z.string().optional().describe("Any id for the task. By default PLAN_AUDITOR_TASK_ID.");
const name = z.string().optional().describe("The plan's name, if the task has several.");
const which = { task, name, plan: z.string().optional().describe("The plan's id, in place of task and name.") };

export const REVIEW_TOOLS: Tool[] = [
  tool({
    name: "plan_validate",
    description: "Check a plan's bundle or its plan.md, and list every error with its line. It submits nothing.",
    input: z.strictObject({ path: z.string().describe("Absolute, or from the workspace's root.") }),
    readsOnly: true,
    async run({ call }, input) {
      const { valid, errors, warnings } = await call("plan.validate", input);
      return { view: valid ? ["Plan is valid."] : errors, warnings, isRefused: !valid };
    },
  }),
  tool({
    name: "plan_submit",
    description:
      'Propose a plan to the person before you change code. First write a folder such as .plan-auditor/plans/NAME/ with plan.md, plan.json ({"schema_version": 1, "title": "...", "questions": [{"id", "kind": "single_choice" | "multiple_choice" | "free_text", "prompt", "required", "options": [{"id", "label"}]}]}) and checks.json ({"task": "...", "steps": [{"id": 1, "title": "...", "verify": [{"type": "run", "cmd": "npm test"}]}]}), which approval seals. Until it is approved you may edit only that folder. Submit again for each new revision, then call plan_wait.',
    input: z.strictObject({
      bundle: z.string().describe("The folder."),
      task,
      name,
      review_pass: z.string().optional().describe("For a follow-up plan: the pass that its findings are in."),
      findings: z.array(z.string()).optional().describe("The ids of the findings that completing it resolves."),
    }),
    async run({ call }, input) {
      const submitted = await call("plan.submit", input);
      return { view: views.submittedView(submitted), warnings: submitted.warnings };
    },
  }),
  tool({
    name: "plan_wait",
    description:
      "Wait until the person decides on your plan or asks you something. If it ends with no decision, call it again, or stop and say that you are waiting.",
    input: z.strictObject({ ...which, seconds: z.number().min(0).max(3600).default(WAIT_SECONDS) }),
    readsOnly: true,
    run: async ({ call }, input) => ({ view: views.waitView(await call("plan.wait", input)) }),
  }),
  tool({
    name: "plan_show",
    description: "Read a submitted plan: its text, checks, questions and feedback.",
    input: z.strictObject(which),
    readsOnly: true,
    run: async ({ call }, input) => ({ view: views.planView(await call("plan.show", input)) }),
  }),
  tool({
    name: "plan_feedback",
    description: "Read the person's answers, comments and questions on a plan.",
    input: z.strictObject(which),
    readsOnly: true,
    run: async ({ call }, input) => ({ view: views.feedbackView(await call("plan.feedback", input)) }),
  }),
  tool({
    name: "plan_status",
    description:
      "See whether one plan is proposed, sent back, approved, rejected or completed, and whether it is proven.",
    input: z.strictObject(which),
    readsOnly: true,
    run: async ({ call }, input) => ({ view: views.planStatusView(await call("plan.status", input)) }),
  }),
  tool({
    name: "plan_answer",
    description: "Answer a question that the person asked about your plan. It makes no new revision.",
    input: z.strictObject({
      ...which,
      thread: z.string().describe("The thread's id, from plan_wait or plan_inbox."),
      markdown: z.string().describe("It may show image files, absolute or from the workspace's root."),
    }),
    async run({ call }, input) {
      return { view: [`Answered in thread ${(await call("plan.answer", { ...input, base: "." })).thread_id}.`] };
    },
  }),
  tool({
    name: "plan_claim",
    description: "Take over a plan that another agent submitted. Its comments and questions then come to you.",
    input: z.strictObject(which),
    async run({ call }, input) {
      const { plan_id, waiting } = await call("plan.claim", input);
      return { view: [`Plan ${plan_id} is yours.${waiting > 0 ? " Read plan_inbox." : ""}`] };
    },
  }),
  tool({
    name: "plan_inbox",
    description: "Read the comments, questions and decisions that wait for you. Each is given once.",
    input: z.strictObject({ task }),
    run: async ({ call }, input) => ({ view: views.inboxView(await call("plan.inbox", input)) }),
  }),
  tool({
    name: "plan_complete",
    description: "Close an approved plan when its work is done. If it has checks, audit must have answered PASS.",
    input: z.strictObject(which),
    async run({ call }, input) {
      const completion = await call("plan.complete", input);
      return { view: views.completionView(completion), warnings: completion.warnings };
    },
  }),
  tool({
    name: "plan_withdraw",
    description: "Take back a plan that has been neither approved nor rejected.",
    input: z.strictObject(which),
    async run({ call }, input) {
      const { plan_id, warnings } = await call("plan.withdraw", input);
      return { view: [`Plan ${plan_id} is withdrawn.`], warnings };
    },
  }),
];
