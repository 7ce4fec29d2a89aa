import { ulid } from "ulid";
import { hasCode, UserError } from "../../../shared/errors";
import type { ParsedParams } from "../../../shared/protocol/methods";
import type { DraftResult } from "../../../shared/protocol/planner";
import type { Call } from "../../state/context/call";
import { requireActor } from "../actors/choose";
import { proposeContract } from "./contract";
import { draftPlan } from "./draft-plan";
import { gatherMaterial, type Material } from "./material";
import { type Item, toTodoItems, withNotebook } from "./notebook";
import { findPlace, hasStepPassed, type Place, toBundleFolder } from "./place";
import { type Publication, publishDraft } from "./publish";
import { renderDraft } from "./render";

type Request = ParsedParams<"plan.draft">;

const FRESH_ADVICE = "Proceed directly, without a plan. This is not an error to retry.";
const REVISED_ADVICE = "Keep the current plan, and revise the todo inline. This is not an error to retry.";

/** Drafts a plan for the caller, and makes its steps the caller's todo. If it fails, nothing has changed. */
export async function planForCaller(call: Call, request: Request): Promise<DraftResult> {
  const isRevised = request.reason !== undefined;
  const goal = (isRevised ? request.updated_goal : undefined) ?? request.goal;
  const material = await gatherMaterial(call, "plan", { goal, context: request.context, isFresh: !isRevised });
  // Find the place first, so that a name that is taken is refused before any model call is paid for.
  const place = await findPlace(call, request, "");
  try {
    return await draftAndPublish(call, request, material, place);
  } catch (error) {
    if (
      !(error instanceof UserError) ||
      !hasCode(error, "invalid_reply", "actor_failed", "actor_limited", "invalid_plan", "no_actor")
    )
      throw error;
    const hint = [isRevised ? REVISED_ADVICE : FRESH_ADVICE, ...(error.code === "invalid_reply" ? [] : [error.hint])];
    const message = `planning produced no plan: ${error.message}`;
    throw new UserError(error.code, message, hint.filter(Boolean).join(" "), error.problems);
  }
}

async function draftAndPublish(call: Call, request: Request, material: Material, before: Place): Promise<DraftResult> {
  const { reason, updated_goal } = request;
  const { draft } = await draftPlan(call, {
    actor: requireActor(call.services.readSettings(), "planner", request.actor),
    folder: undefined,
    plan: before.review?.plan_id ?? before.entry?.sealed?.seal.plan_id ?? null,
    goal: material.goal ?? "Do what the person last asked for in the conversation.",
    background: [
      ...material.background,
      { heading: SEALED_HEADING, text: describeSealedChecks(before) },
      { heading: "Why the current plan is stale; plan only the work that remains", text: material.clean(reason ?? "") },
    ],
  });
  const place = await findPlace(call, request, draft.title);
  const { catalogue, entry, task, name } = place;
  const proposal = proposeContract(
    draft,
    entry?.sealed?.plan,
    (step) => !!entry && hasStepPassed(catalogue, entry, step),
  );
  const drafted_at = new Date().toISOString();
  const publication = await publishDraft(call, place, draft, proposal);
  const items = draft.milestones.flatMap(({ title: milestone, steps }) =>
    steps.map((step): Item => {
      const { title, description, executor, checks } = step;
      const proof = { step: proposal.ids.get(step) ?? null, checks };
      return { id: ulid(), title, description, milestone, executor, status: "pending", ...proof };
    }),
  );
  const plan = { goal: material.goal ?? draft.title, task, name, drafted_at };
  const data = { items: items.length, is_complex: draft.is_complex, status: publication.status };
  await withNotebook(call, (notebook) => notebook.saveTodo("planned", { plan, items }, data));
  const isIgnored = reason === undefined && updated_goal !== undefined;
  return {
    ...publication,
    plan: name,
    task,
    title: draft.title,
    is_revised: reason !== undefined,
    is_complex: draft.is_complex,
    assessment: draft.assessment,
    markdown: `${reason === undefined ? "# Plan" : "# Revised plan"}\n\n${renderDraft(draft)}`,
    bundle: toBundleFolder(name),
    weakenings: proposal.weakenings,
    items: toTodoItems(items),
    instruction: describeNextStep(name, publication, draft.is_complex),
    warnings: [...publication.warnings, ...(isIgnored ? ["updated_goal has no effect without a reason"] : [])],
  };
}

const SEALED_HEADING =
  "Sealed checks. Repeat each that is still wanted and has not passed exactly, since dropping one waits for the person";

function describeSealedChecks({ catalogue, entry }: Place): string {
  if (!entry?.sealed) return "";
  return entry.sealed.plan.order
    .map((step) => {
      const result = hasStepPassed(catalogue, entry, step) ? "passed" : "has not passed";
      return `${step.title} (${result}): ${JSON.stringify(step.verify)}`;
    })
    .join("\n");
}

function describeNextStep(
  name: string,
  { status, may_start, revision, command, sealed }: Publication,
  isComplex: boolean,
): string {
  if (status === "in_review" && may_start) {
    return `The todo has been populated. Proceed from step 1, tracking progress with \`todo\`. Its commands do not run until the user has approved them: until then, leave an item that has them in_progress and go on, and the work is not proven. Tell the user now that revision ${revision} of plan ${name} waits for them in plan-auditor ui, or with: ${command}`;
  }
  if (status === "in_review") {
    const why = isComplex
      ? "This task is complex."
      : "The earlier plan was not approved, so this one needs approval too.";
    return `${why} Present the plan to the user in a few sentences and wait for confirmation before executing. Do not start yet. It is in review as revision ${revision} of plan ${name}, and plan_wait waits for the decision. The user decides in plan-auditor ui, or with: ${command}`;
  }
  if (status === "needs_amendment") {
    return `The todo now holds this plan, but it would weaken the seal. The old seal keeps binding, and none of the new checks runs until the operator accepts them. Tell the user why, and ask them to run: ${command}`;
  }
  const proof = sealed ? ` The checks are sealed, and an item that has some is done only when they pass.` : "";
  return `The todo has been populated. Proceed from step 1, tracking progress with \`todo\`.${proof}`;
}
