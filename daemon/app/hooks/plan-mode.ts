// A host's own plan mode, as a way to submit. The agent stays in that mode until its plan is approved here.

import { resolve } from "node:path";
import { UserError } from "../../../shared/errors";
import { describeKept } from "../../../shared/kept-files";
import { LIMITS } from "../../../shared/limits";
import { CONTROL_DIR } from "../../../shared/location/root";
import type { HookAnswer, HookEventOf } from "../../../shared/protocol/hooks";
import { oneLine } from "../../../shared/text";
import { refusingInvalid } from "../../base/documents/invalid";
import { readText } from "../../base/documents/read";
import { putFile, writingControlFile } from "../../base/documents/write";
import type { HookedAgent } from "../../state/agents/agent";
import { findTurnOwner } from "../../state/agents/family";
import { resolveFileClaims } from "../../state/agents/paths";
import type { Registry } from "../../state/agents/registry";
import { getKeeper } from "../../state/context/keeping";
import { findPauseEnd } from "../../state/operator/pause";
import { isClosed, type Review, STATUS_WORDS, toReviewFlags } from "../../state/plans/review-record";
import { readReviews } from "../../state/plans/stored-plans";
import { type Transaction, withTransaction } from "../../state/transaction/transaction";
import { BUNDLE_FILES } from "../../workflow/review/bundle/bundle";
import { readLaunchTask } from "../../workflow/review/owner";
import { readStoredBundle } from "../../workflow/review/store";
import { submitPlan } from "../../workflow/review/submit";
import { toReviewView } from "../../workflow/review/view";
import { type Hook, withSession } from "./hook";

const NAME = "plan-mode";
const MAX_COMMENTS = 20;
const HOW_TO_WAIT = "Stop and say that you are waiting. Once it is approved, leave plan mode again with the same plan.";

export async function handlePlanModeExit(hook: Hook, event: HookEventOf<"plan">): Promise<HookAnswer> {
  const { call, services } = hook;
  const agent = hook.parent ?? hook.agent;
  const news = await withSession(hook, (registry, asking) => notePlanFile(hook, registry, asking, event));
  if (
    !services.readSettingsOrDefaults().review_plan_mode ||
    agent === undefined ||
    findPauseEnd(services.ledger.state())
  )
    return news;
  const task = readLaunchTask(call).task ?? agent;
  try {
    const markdown = `${readPlan(hook, event)
      .replace(/^\ufeff/, "")
      .replace(/\r\n?/g, "\n")
      .trim()}\n`;
    const status = await withTransaction(call, (transaction) => {
      const review = readReviews(transaction).find(
        (other) => other.task === task && other.name === NAME && !isClosed(other),
      );
      return review && readStoredBundle(transaction, review.document).markdown === markdown
        ? answerWithReview(transaction, review)
        : undefined;
    });
    if (status) return status;
    const bundle = writeBundle(hook, `${CONTROL_DIR}/plans/${NAME}-${agent}`, markdown);
    const { plan } = await submitPlan(call, { bundle, task, name: NAME, findings: [] });
    return {
      refusal: `Your plan has gone to the person for review, as revision ${plan.latest_revision} of plan ${plan.id}. ${HOW_TO_WAIT}`,
      warning: ["a plan waits for your decision: plan-auditor ui", ...getKeeper(call).kept.map(describeKept)].join(
        "\n",
      ),
    };
  } catch (error) {
    if (!(error instanceof UserError) || !["invalid_bundle", "invalid_path", "limit_exceeded"].includes(error.code))
      throw error;
    const lines = [
      `Your plan could not go to the person: ${error.message}.`,
      ...(error.problems ?? []).slice(0, MAX_COMMENTS),
    ];
    return { refusal: [...lines, "Mend it, and leave plan mode again."].join("\n") };
  }
}

/** The host may keep the plan inside the project, and the agent must be able to revise it there. */
function notePlanFile({ cwd }: Hook, registry: Registry, agent: HookedAgent, { file }: HookEventOf<"plan">): undefined {
  if (!file?.endsWith(".md")) return;
  const head = findTurnOwner(registry.roster, agent);
  head.session.planFile = resolveFileClaims(registry.workspace, cwd, [file])[0]?.path;
  registry.roster.save(head);
}

function readPlan({ cwd }: Hook, { markdown, file }: HookEventOf<"plan">): string {
  if (markdown !== undefined || file === undefined) return markdown ?? "";
  return refusingInvalid("invalid_bundle", file, () => readText(resolve(cwd, file), file, LIMITS.documentBytes)) ?? "";
}

function writeBundle({ call, services }: Hook, folder: string, markdown: string): string {
  const title = oneLine(/^#+ (.*\S)/m.exec(markdown)?.[1] ?? /.+/.exec(markdown)?.[0] ?? "", 200) || "Plan";
  const { root } = services.workspace;
  const write = (name: string, text: string): void =>
    writingControlFile(root, `${folder}/${name}`, (path) => putFile(getKeeper(call), path, text));
  write(BUNDLE_FILES.markdown, markdown);
  write(BUNDLE_FILES.manifest, `${JSON.stringify({ schema_version: 1, title }, null, 2)}\n`);
  return resolve(root, folder);
}

/**
 * Tells the agent where its review stands. It includes the feedback, since in plan mode an agent may be unable to run a
 * command.
 */
function answerWithReview(transaction: Transaction, review: Review): HookAnswer {
  const said = `Your plan is ${STATUS_WORDS[review.status]}.${review.note ? ` The person says: ${oneLine(review.note, 1000)}` : ""}`;
  if (review.status === "approved")
    return { context: `${said} When the work is done: plan-auditor plan complete ${toReviewFlags(review)}` };
  if (review.status === "proposed") return { refusal: `${said} ${HOW_TO_WAIT}` };
  if (review.status === "rejected") return { refusal: `${said} Do not implement it.` };
  const comments = toReviewView(transaction, review, { drafts: false })
    .comments.slice(-MAX_COMMENTS)
    .map(({ revision, selected_text, body }) => {
      const about = selected_text ? `"${oneLine(selected_text, 100)}"` : "the plan";
      return `On ${about} in revision ${revision}: ${oneLine(body, 350)}`;
    });
  const rest = `All of it: plan-auditor plan feedback ${toReviewFlags(review)}`;
  return { refusal: [said, ...comments, rest, "Revise the plan, and leave plan mode again."].join("\n") };
}
