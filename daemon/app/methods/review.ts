import type { REVIEW_METHODS } from "../../../shared/protocol/review-methods";
import { toReadHandler, toWriteHandler } from "../../state/transaction/transaction";
import { approvePlan } from "../../workflow/review/approve";
import { addComment, editComment } from "../../workflow/review/comments";
import { rejectPlan, reopenPlan, requestChanges, respondToQuestion, withdrawPlan } from "../../workflow/review/decide";
import { completePlan, retirePlan } from "../../workflow/review/finish";
import { claimPlan, takeInbox } from "../../workflow/review/inbox";
import { isThePerson } from "../../workflow/review/owner";
import { selectReview } from "../../workflow/review/select";
import { submitPlan, validateSubmission } from "../../workflow/review/submit";
import { answerThread, askAgent } from "../../workflow/review/threads";
import { listRevisions, toReviewView } from "../../workflow/review/view";
import { waitForDecision } from "../../workflow/review/wait";
import { withSealMarked } from "../hooks/seal-mark";
import { listPlans, reportPlanStatus } from "../reports/plan-list";
import type { Handlers } from "./types";

export const REVIEW_HANDLERS: Pick<Handlers, keyof typeof REVIEW_METHODS> = {
  "plan.validate": validateSubmission,
  "plan.submit": submitPlan,
  "plan.list": listPlans,
  "plan.show": toReadHandler((transaction, params) =>
    toReviewView(transaction, selectReview(transaction, params, "latest"), { drafts: isThePerson(transaction.call) }),
  ),
  "plan.feedback": toReadHandler((transaction, params) =>
    toReviewView(transaction, selectReview(transaction, params, "latest"), { drafts: false }),
  ),
  "plan.revisions": toReadHandler((transaction, params) =>
    listRevisions(transaction, selectReview(transaction, params, "latest")),
  ),
  "plan.status": reportPlanStatus,
  "plan.wait": waitForDecision,
  "plan.answer": answerThread,
  "plan.claim": toWriteHandler(claimPlan),
  "plan.inbox": toWriteHandler(takeInbox),
  "plan.complete": completePlan,
  "plan.withdraw": withdrawPlan,
  "plan.retire": retirePlan,

  "plan.approve": (call, params) => withSealMarked(call, () => approvePlan(call, params)),
  "plan.request_changes": toWriteHandler(requestChanges),
  "plan.reject": toWriteHandler(rejectPlan),
  "plan.reopen": toWriteHandler(reopenPlan),
  "plan.respond": toWriteHandler(respondToQuestion),
  "plan.comment": toWriteHandler(addComment),
  "plan.edit_comment": toWriteHandler(editComment),
  "plan.ask": toWriteHandler(askAgent),
};
