// Gives each step to the actor until it is done, or its attempts are used.
import { hasCode, messageOf, UserError } from "../../../../shared/errors";
import { nameSome, oneLine, plural } from "../../../../shared/text";
import { findProgram } from "../../../base/process/programs";
import { isCommand } from "../../../rules/contract/check";
import type { Transaction } from "../../../state/transaction/transaction";
import { requireActor } from "../../actors/choose";
import { assertActorUsable, runActor } from "../../actors/run-actor";
import { findCurrentDecision, recordDecision } from "../decisions/decisions";
import type { Job } from "../job";
import { buildStepPrompt } from "../prompts";
import type { Run, Step } from "../run";
import type { SandboxAuditor } from "../sandbox/auditor";
import { takeCheckpoints, withRunSandboxes } from "../sandbox/run-sandboxes";
import { type StepAttempt, tryStep } from "./step-attempt";

const PYTEST = [["pytest"], ["python", "-m", "pytest"], ["python3", "-m", "pytest"]];

export async function executeSteps(job: Job): Promise<void> {
  const actor = requireActor(job.call.services.readSettings(), "executor", job.run.actors.execution);
  assertActorUsable(job.call, actor);
  await withRunSandboxes(job, async (auditors) => {
    requirePrograms(job.run, auditors);
    if (!job.run.is_guarded) {
      for (const auditor of auditors)
        job.warnings.push(...(await auditor.seal(job.run.contracts[auditor.project.name] ?? "", { baseline: true })));
      await job.save("guarded", { is_guarded: true, actors: { ...job.run.actors, execution: actor } });
    }
    for (const { step } of job.run.steps)
      if (!isDone(getStep(job.run, step))) await carryOutStep(job, auditors, step, actor);
    // Judge each sandbox again: a later project's actor may have touched an earlier one's, and a person any of them.
    for (const auditor of auditors) {
      const last = job.run.steps.findLast(({ project }) => project === auditor.project.name) as Step;
      if ((await auditor.judge()).outcome !== "PASS") await carryOutStep(job, auditors, last.step, actor);
    }
    await job.save("executed", { state: "complete", checkpoints: await takeCheckpoints(job.run, auditors) });
  });
}

async function carryOutStep(job: Job, auditors: SandboxAuditor[], number: number, actor: string): Promise<void> {
  const { max_attempts } = job.call.services.readSettings();
  const auditor = auditors.find(({ project }) => project.name === getStep(job.run, number).project) as SandboxAuditor;
  await job.save("step_started", (_transaction, run) => changeStep(run, number, { status: "running" }));
  // Check first if the work may be done already: by the model's own steps, before a crash, or by a person's repair.
  let stepAttempt = getStep(job.run, number).may_be_done ? await tryStep(job, auditors, auditor, number) : undefined;
  let hasActorFinished = false;
  for (let attempt = 1; !stepAttempt || stepAttempt.failures.length > 0; attempt++) {
    if (stepAttempt && attempt > max_attempts)
      throw await failStep(job, number, stepAttempt, max_attempts, hasActorFinished);
    job.reportActivity(
      `step ${number} of ${job.run.steps.length}, attempt ${attempt} of ${max_attempts}: ${actor} is at work`,
    );
    const actorError = await runActorOnStep(job, auditors, auditor, {
      number,
      actor,
      failures: stepAttempt?.failures ?? [],
    });
    hasActorFinished ||= !actorError;
    stepAttempt = await tryStep(job, auditors, auditor, number, actorError);
  }
  const { checkpoints } = stepAttempt;
  await job.save("step_done", (transaction, run) => {
    const step = getStep(run, number);
    const status = step.is_last || step.checks.length > 0 ? "verified" : "unproven";
    const decision = step.decision ?? recordNothingToDo(transaction, run, step);
    return {
      ...changeStep(run, number, { status, decision, checkpoint: checkpoints[step.project] ?? null }),
      checkpoints,
    };
  });
}

/** Gives the actor one turn at the step. Returns the actor's own error, if any; its changes are judged all the same. */
async function runActorOnStep(
  job: Job,
  auditors: SandboxAuditor[],
  auditor: SandboxAuditor,
  turn: { number: number; actor: string; failures: string[] },
): Promise<string | undefined> {
  const { number, actor, failures } = turn;
  await job.save("acting", (_transaction, run) => changeStep(run, number, { may_be_done: false }));
  const prompt = buildStepPrompt(job.run, getStep(job.run, number), failures);
  const request = {
    actor,
    role: "execution",
    prompt,
    folder: auditor.root,
    origin: auditor.origin,
    mayWrite: true,
    checks: listCheckCommands(job.run, auditor.project.name),
    env: auditor.env,
  };
  const { reply, actorError } = await runActor(job.call, { ...request, plan: job.run.plan_id, onUse: job.onUse }).then(
    ({ text }) => ({ reply: text, actorError: undefined }),
    (error: UserError) => {
      if (!hasCode(error, "actor_failed")) throw error;
      return { reply: "", actorError: [messageOf(error), ...(error.problems ?? [])].join("\n    ") };
    },
  );
  const checkpoints = await takeCheckpoints(job.run, auditors);
  await job.save("acted", (transaction, run) => {
    const step = getStep(run, number);
    const isFirst = step.decision === null;
    const made = recordDecision(transaction, run, {
      type: isFirst ? "implementation_choice" : "error_recovery",
      phase: "execute",
      parent: step.decision ?? findCurrentDecision(transaction, run, "strategy_choice"),
      step: number,
      subject: isFirst ? step.title : `attempt ${step.attempts + 1} at step ${number}`,
      question: isFirst
        ? `How is step ${number} to be done?`
        : `What is to be done about the failure of step ${number}?`,
      chosen: isFirst ? step.description || step.title : "Try again, knowing what the checks found",
      alternatives: isFirst ? step.alternatives : ["Give up the step"],
      rationale: failures.join("\n") || `It is step ${number} of the strategy.`,
      actor,
      prompt,
      reply: actorError ?? reply,
    });
    return {
      ...changeStep(run, number, {
        may_be_done: !actorError,
        attempts: step.attempts + 1,
        decision: step.decision ?? made,
      }),
      checkpoints,
    };
  });
  return actorError;
}

async function failStep(
  job: Job,
  number: number,
  { failures, results, hasChangedGuards }: StepAttempt,
  attempts: number,
  hasActorFinished: boolean,
): Promise<UserError> {
  const { plan_id, sandboxes, projects } = job.run;
  const { title, project } = getStep(job.run, number);
  await job.save("step_failed", (_transaction, run) => changeStep(run, number, { status: "failed" }));
  const unmet = results.filter(({ passed }) => !passed);
  const isEnvironment = unmet.length > 0 && unmet.every(({ environment_fault }) => environment_fault);
  // If no actor finished, as for want of quota or a login, the solution has not been tried and has not failed.
  const fault = job.run.solution && !hasActorFinished ? "actor_failed" : "not_proven";
  const hint = hasChangedGuards
    ? `If the tests were right to change, the operator can accept them: plan-auditor plan amend --plan ${plan_id} --reason "..."`
    : `You can also mend the work by hand, in ${sandboxes[projects.findIndex(({ name }) => name === project)]?.path}`;
  return new UserError(
    isEnvironment ? "environment_fault" : fault,
    `step ${number} (${oneLine(title, 100)}) is not done after ${plural(attempts, "attempt")}`,
    hint,
    failures,
  );
}

function recordNothingToDo(transaction: Transaction, run: Run, { step, title }: Step): string {
  return recordDecision(transaction, run, {
    type: "validation_response",
    phase: "execute",
    parent: findCurrentDecision(transaction, run, "strategy_choice"),
    step,
    subject: title,
    question: `Does step ${step} need more work?`,
    chosen: "No",
    alternatives: ["Give it to the actor"],
    rationale: "The audit passes on what the earlier steps have done.",
  });
}

/** Throws if a check's program is not on PATH. No actor could supply it, so none is paid to try. */
function requirePrograms({ steps, invariants }: Run, auditors: SandboxAuditor[]): void {
  const missing = auditors.flatMap(({ project, root, env }) =>
    [...steps.filter((step) => step.project === project.name), ...invariants]
      .flatMap(({ checks }) => checks.filter(isCommand))
      .flatMap(({ type, argv: [program = ""] }) =>
        type === "run" && !program.includes("/") && !findProgram(program, root, env.PATH) ? program : [],
      ),
  );
  if (missing.length === 0) return;
  throw new UserError(
    "environment_fault",
    `the checks need ${nameSome([...new Set(missing)])}, which is not on PATH`,
    "Install it, or mend PATH.",
  );
}

/** Lists the commands of a project's checks, as an actor would type them. */
function listCheckCommands({ steps, invariants }: Run, project: string): string[][] {
  return [...steps.filter((step) => step.project === project), ...invariants]
    .flatMap(({ checks }) => checks.filter(isCommand))
    .flatMap(({ type, argv }) => (type === "run" ? [argv] : PYTEST.map((start) => [...start, ...argv])));
}

function isDone({ status }: Step): boolean {
  return status === "verified" || status === "unproven";
}

function getStep({ steps }: Run, number: number): Step {
  return steps[number - 1] as Step;
}

function changeStep({ steps }: Run, number: number, changes: Partial<Step>): Pick<Run, "steps"> {
  return { steps: steps.map((step) => (step.step === number ? { ...step, ...changes } : step)) };
}
