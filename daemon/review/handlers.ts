import type { REVIEW_METHODS } from "../../shared/protocol/review-methods";
import { inOneCommit } from "../desk/desk";
import type { Handlers } from "../handlers";
import { listPlans, statusOfPlan } from "../reports/plan-list";
import { approvePlan } from "./approve";
import { addComment, editComment } from "./comments";
import { rejectPlan, reopenPlan, requestChanges, respond, withdrawPlan } from "./decide";
import { completePlan, retirePlan } from "./finish";
import { claimPlan, takeInbox } from "./inbox";
import { isThePerson } from "./owner";
import { selectReview } from "./select";
import { submitPlan, validateBundle } from "./submit";
import { answerThread, askAgent } from "./threads";
import { revisionsOf, viewOf } from "./view";
import { waitForDecision } from "./wait";

export const REVIEW_HANDLERS: Pick<Handlers, keyof typeof REVIEW_METHODS> = {
  "plan.validate": validateBundle,
  "plan.submit": submitPlan,
  "plan.list": listPlans,
  "plan.show": inOneCommit((desk, params) =>
    viewOf(desk, selectReview(desk, params, "latest"), { drafts: isThePerson(desk.call) }),
  ),
  "plan.feedback": inOneCommit((desk, params) => viewOf(desk, selectReview(desk, params, "latest"), { drafts: false })),
  "plan.revisions": inOneCommit((desk, params) => revisionsOf(desk, selectReview(desk, params, "latest"))),
  "plan.status": statusOfPlan,
  "plan.wait": waitForDecision,
  "plan.answer": answerThread,
  "plan.claim": inOneCommit(claimPlan),
  "plan.inbox": inOneCommit(takeInbox),
  "plan.complete": completePlan,
  "plan.withdraw": withdrawPlan,
  "plan.retire": retirePlan,

  "plan.approve": approvePlan,
  "plan.request_changes": inOneCommit(requestChanges),
  "plan.reject": inOneCommit(rejectPlan),
  "plan.reopen": inOneCommit(reopenPlan),
  "plan.respond": inOneCommit(respond),
  "plan.comment": inOneCommit(addComment),
  "plan.edit_comment": inOneCommit(editComment),
  "plan.ask": inOneCommit(askAgent),
};
