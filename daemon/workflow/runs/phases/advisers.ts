// The two actors that only advise. If one fails the run goes on, with every invariant and no estimate.
import * as z from "zod";
import { hasCode, messageOf } from "../../../../shared/errors";
import type { Estimate } from "../../../../shared/protocol/runs";
import { anyCase } from "../../../../shared/schemas/common";
import { askActor } from "../../actors/ask-actor";
import type { NewDecision } from "../decisions/decisions";
import type { Job } from "../job";
import { describeChecks, describeGoal, toPromptSection } from "../prompts";
import type { Invariant, Step } from "../run";

const reason = z.string().max(2000);
const reconciliationSchema = z.object({
  set_aside: z
    .array(z.object({ number: z.int().min(1), reason }))
    .describe("Those that repeat or contradict an earlier one."),
});
const estimateSchema = z.object({
  minutes: z.number().min(0),
  tokens: z.number().min(0),
  risk: anyCase(["low", "medium", "high"]),
  rationale: reason.default(""),
});

export interface Reconciled {
  invariants: Invariant[];
  decisions: Omit<NewDecision, "parent">[];
}

/** The plan's invariants come before the action's, and those before the workspace's. One with a check always stands. */
export async function reconcileInvariants(job: Job): Promise<Reconciled> {
  const { run } = job;
  const actor = run.actors.invariant;
  const numbered = run.invariants.map(
    ({ text, source, checks }, index) => `${index + 1}. (${source}${checks.length > 0 ? ", checked" : ""}) ${text}`,
  );
  const prompt = [
    "Reconcile the invariants of this task. Set one aside only if it repeats or contradicts one that comes earlier in the list, or one that is checked.",
    toPromptSection("Task", describeGoal(run)),
    toPromptSection("Invariants", numbered.join("\n") || "None."),
  ].join("\n\n");
  const reply = await advise(job, "invariant", prompt, reconciliationSchema);
  const invariants = run.invariants.map((invariant, index): Invariant => {
    const verdict = invariant.checks.length === 0 && reply?.value.set_aside.find(({ number }) => number === index + 1);
    return { ...invariant, set_aside: verdict ? verdict.reason : undefined };
  });
  const decisions = invariants.map(({ text, checks, set_aside }): Reconciled["decisions"][number] => {
    const ways = ["Enforce it by its checks", "Give it to the actors, unenforced", "Set it aside"];
    const chosen = ways[checks.length > 0 ? 0 : set_aside === undefined ? 1 : 2] as string;
    return {
      type: "invariant_enforced",
      phase: "strategize",
      subject: `invariant: ${text}`,
      question: `What becomes of the invariant "${text}"?`,
      chosen,
      alternatives: reply && checks.length === 0 ? ways.slice(1).filter((way) => way !== chosen) : [],
      rationale: set_aside ?? (describeChecks(checks) || "It has no check."),
      ...(reply && { actor, prompt, reply: reply.text }),
    };
  });
  return { invariants, decisions };
}

export async function estimateWork(job: Job, steps: Step[]): Promise<Estimate | null> {
  const prompt = [
    "Estimate what it will take a coding agent to carry out this plan.",
    toPromptSection("Task", describeGoal(job.run)),
    toPromptSection(
      "Steps",
      steps.map(({ step, title, description }) => `${step}. ${title} ${description}`).join("\n"),
    ),
  ].join("\n\n");
  return (await advise(job, "estimation", prompt, estimateSchema))?.value ?? null;
}

async function advise<T>(
  job: Job,
  role: "invariant" | "estimation",
  prompt: string,
  schema: z.ZodType<T>,
): Promise<{ value: T; text: string } | undefined> {
  const { call, run, onUse } = job;
  const actor = run.actors[role];
  if (actor === null) return undefined;
  job.reportActivity(`asking the ${role} actor, ${actor}`);
  const request = { actor, role, prompt, folder: undefined, mayWrite: false, plan: run.plan_id, onUse };
  return askActor(call, request, schema).catch((error) => {
    if (!hasCode(error, "invalid_reply", "actor_failed", "actor_limited")) throw error;
    job.warnings.push(`the run goes on without its ${role} actor: ${messageOf(error)}`);
    return undefined;
  });
}
