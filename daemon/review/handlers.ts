import type { REVIEW_METHODS } from "../../shared/protocol/review-methods";
import { atDesk } from "../desk/desk";
import type { Handlers } from "../handlers";
import { listPlans, statusOfPlan } from "../reports/plan-list";
import { approvePlan } from "./approve";
import { addComment, editComment } from "./comments";
import { rejectPlan, reopenPlan, requestChanges, respond, withdrawPlan } from "./decide";
import { completePlan, retirePlan } from "./finish";
import { claimPlan, takeInbox } from "./inbox";
import { launchedFor } from "./owner";
import { selectReview } from "./select";
import { submitPlan, validateBundle } from "./submit";
import { answerThread, askAgent } from "./threads";
import { revisionsOf, viewOf } from "./view";
import { waitForDecision } from "./wait";

export const REVIEW_HANDLERS: Pick<Handlers, keyof typeof REVIEW_METHODS> = {
  "plan.validate": validateBundle,
  "plan.submit": submitPlan,
  "plan.list": listPlans,
  "plan.show": (call, params) => {
    const isPerson =
      call.caller.agent === undefined && (call.caller.isSignedIn || launchedFor(call).task === undefined);
    return atDesk(call, (desk) => viewOf(desk, selectReview(desk, params, "latest"), { drafts: isPerson }));
  },
  "plan.feedback": (call, params) =>
    atDesk(call, (desk) => viewOf(desk, selectReview(desk, params, "latest"), { drafts: false })),
  "plan.revisions": (call, params) => atDesk(call, (desk) => revisionsOf(desk, selectReview(desk, params, "latest"))),
  "plan.status": statusOfPlan,
  "plan.wait": waitForDecision,
  "plan.answer": answerThread,
  "plan.claim": claimPlan,
  "plan.inbox": takeInbox,
  "plan.complete": completePlan,
  "plan.withdraw": withdrawPlan,
  "plan.retire": retirePlan,

  "plan.approve": approvePlan,
  "plan.request_changes": requestChanges,
  "plan.reject": rejectPlan,
  "plan.reopen": reopenPlan,
  "plan.respond": respond,
  "plan.comment": addComment,
  "plan.edit_comment": editComment,
  "plan.ask": askAgent,
};
