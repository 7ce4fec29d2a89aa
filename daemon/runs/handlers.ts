import type { RUN_METHODS } from "../../shared/protocol/run-methods";
import type { Call } from "../call";
import type { Handlers } from "../handlers";
import { atDesk, type Desk } from "../review/desk";
import { applyRun, executeRun } from "./advance";
import { artifactsOfRun, diffOfRun } from "./changes";
import { decisionTree, explainDecision } from "./decisions";
import { outcomeOf } from "./detail";
import { cancelRun, recoverRuns } from "./ending";
import { correctDecision } from "./interventions";
import { addFinding, listPasses, removeFinding, requestFollowUp } from "./passes";
import { useAction } from "./use";

export const RUN_HANDLERS: Pick<Handlers, keyof typeof RUN_METHODS> = {
  "plan.use": afterRecovery(useAction),
  "plan.execute": afterRecovery(executeRun),
  "plan.apply": afterRecovery(applyRun),
  "plan.cancel": afterRecovery(async (call, params) => outcomeOf(call, await cancelRun(call, params), [])),
  "plan.diff": afterRecovery(diffOfRun),
  "plan.artifacts": afterRecovery(artifactsOfRun),
  "plan.correct": afterRecovery(correctDecision),
  "plan.tree": inOneCommit(decisionTree),
  "plan.explain": inOneCommit(explainDecision),
  "plan.findings": inOneCommit(listPasses),
  "plan.add_finding": inOneCommit(addFinding),
  "plan.remove_finding": inOneCommit(removeFinding),
  "plan.request_follow_up": inOneCommit(requestFollowUp),
};

function afterRecovery<P, R>(handler: (call: Call, params: P) => Promise<R>): typeof handler {
  return (call, params) => recoverRuns(call).then(() => handler(call, params));
}

function inOneCommit<P, R>(work: (desk: Desk, params: P) => R): (call: Call, params: P) => Promise<R> {
  return (call, params) => atDesk(call, (desk) => work(desk, params));
}
