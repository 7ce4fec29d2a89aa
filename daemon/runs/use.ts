import { ulid } from "ulid";
import type { ParsedParams } from "../../shared/protocol/methods";
import type { RunOutcome } from "../../shared/protocol/runs";
import { oneLine } from "../../shared/text";
import { resolveProjects } from "../actions/projects";
import { prepareTask } from "../actions/use";
import type { Call } from "../call";
import { atDesk } from "../review/desk";
import { recordDecision } from "./decisions";
import { outcomeOf } from "./detail";
import { describeGoal } from "./prompts";
import type { Invariant, Run } from "./run";
import { saveRun } from "./store";

/** Makes a plan from an action. Nothing runs yet, so its actors need not be usable yet. */
export async function useAction(call: Call, params: ParsedParams<"plan.use">): Promise<RunOutcome> {
  const { services } = call;
  const settings = services.settings();
  const { task, warnings, spend } = await prepareTask(call, params.action, params.args);
  const projects = resolveProjects(services, params.projects);
  const inProse = (source: Invariant["source"], texts: string[]): Invariant[] =>
    texts.map((text) => ({ text, source, checks: [] }));
  const run = await atDesk(call, (desk) => {
    const created = saveRun(desk, "created", {
      plan_id: ulid(),
      title: oneLine(task.description.trim().split("\n")[0] ?? "", 200) || task.action,
      task,
      projects,
      actors: {
        strategy: params.strategy_actor ?? task.actors.strategy,
        execution: params.execution_actor ?? task.actors.execution ?? settings.executor ?? null,
        estimation: params.estimation_actor ?? task.actors.estimation,
        invariant: params.invariant_actor ?? task.actors.invariant,
      },
      profile: params.automation_profile ?? task.automation_profile ?? settings.automation_profile,
      invariants: [
        ...inProse("plan", params.invariants),
        ...task.invariants.map((invariant): Invariant => ({ ...invariant, source: "action" })),
        ...inProse("global", settings.invariants),
      ],
      ...UNPLANNED,
      attempt: 1,
      cost: { calls: 0, input_tokens: 0, output_tokens: 0 },
      guidance: [],
      journal: null,
      is_closed: false,
      applied_at: null,
      created_at: desk.now,
      updated_at: desk.now,
    });
    recordDecision(desk, created, {
      type: "prompt_definition",
      phase: "strategize",
      parent: null,
      subject: `use ${task.action}`,
      question: "What is to be done?",
      chosen: created.title,
      rationale: `The plan was made from the action ${task.action}.`,
      prompt: describeGoal(created),
    });
    return created;
  });
  await spend();
  return outcomeOf(call, run, warnings);
}

/** A run before strategize, to which a correction may take it back. */
export const UNPLANNED = {
  phase: "strategize",
  state: "queued",
  steps: [],
  contracts: {},
  proposal: null,
  estimate: null,
  sandboxes: [],
  is_guarded: false,
  checkpoints: {},
  must_restore: false,
  accepted: null,
  error: null,
} satisfies Partial<Run>;
