// Whether an agent that says it has finished may stop, and what it and the person are told. It reads nothing.
import { hasCode, type UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { nameSome } from "../../../shared/text";
import type { Turn } from "../../state/agents/agent";
import { mayHaveChangedFiles, type TurnSummary } from "../../state/journal/turn-summary";
import type { StopDecision } from "./stop-decision";

const MAX_PLANS_SHOWN = 3;
const HOW_TO_GO_ON =
  'Fix it, then finish again. After a fix to ignored files or the environment, run plan-auditor audit first. If it cannot be done, say why and you may stop: plan-auditor plan block --reason "..."';

/** What is known of a stop before any plan is read. */
export interface StopRequest {
  turn: TurnSummary;
  isSubagent: boolean;
  /** The host ended the turn, and the agent did not. */
  isInterrupted: boolean;
  /** It has a plan that waits for approval. */
  isHeld: boolean;
  isPaused: boolean;
  /** Its background tasks, and those that excuse no stop: they have done so before, or never end. */
  tasks: string[];
  awaited: string[];
  /** One of them is a subagent at work, whose end will wake it. */
  hasLiveSubagent: boolean;
}

export type Screening = "subagent" | "interrupted" | "held" | "nothing_to_judge" | "waiting" | "judge";

export interface TurnReview {
  decisions: StopDecision[];
  hasChanges: boolean;
  /** The unsettled plans are being audited. */
  isAuditing: boolean;
  /** For the person, about work that the agent does not answer for. */
  notes: string[];
  /** For the person, once each: the agent's revisions of its own tests. */
  revisions: { key: string; note: string }[];
}

export interface TurnFacts extends TurnReview, Pick<Turn, "blocks" | "refusals" | "fingerprint"> {
  agent: string;
  /** False if the settings leave audits to the background. */
  waitsForAudit: boolean;
  /** The files that other live agents hold. */
  othersFiles: string[];
}

export type TurnEnd =
  /** Sent back to mend `plans`. `blocks` and `fingerprint` are the turn's from now on. */
  | { kind: "block"; refusal: string; plans: string[]; blocks: number; fingerprint: string }
  /** Sent back only to wait for an audit, which costs it no block. */
  | { kind: "wait"; refusal: string }
  /** It stops although the plans in `letGo` fail, and answers for those in `owed` at its next stop. */
  | { kind: "stop"; warning: string | undefined; letGo: string[]; owed: string[] };

/** Returns why a stop is let through without a look at the plans, or "judge". */
export function screenStop(request: StopRequest): Screening {
  const { turn, tasks, awaited } = request;
  // Its changes count as its parent's.
  if (request.isSubagent) return "subagent";
  if (request.isInterrupted) return "interrupted";
  // It may not edit, so it could mend nothing.
  if (request.isHeld) return "held";
  const isAnswerable = mayHaveChangedFiles(turn) || turn.refusals + turn.owed.length > 0 || turn.unjudged !== undefined;
  if (request.isPaused) return "nothing_to_judge";
  // A subagent that is at work excuses any stop, and its changes may be yet to come.
  if (request.hasLiveSubagent) return "waiting";
  if (!isAnswerable) return "nothing_to_judge";
  // A command excuses one stop, since it may never end.
  return tasks.some((task) => !awaited.includes(task)) ? "waiting" : "judge";
}

/** Joins the decisions on the agent's plans into one, within the limits on repeated blocks. */
export function decideTurnEnd(facts: TurnFacts): TurnEnd {
  const { agent, decisions, refusals } = facts;
  const select = (wanted: StopDecision["state"]): StopDecision[] => decisions.filter(({ state }) => state === wanted);
  const failing = select("failing");
  const plans = failing.map(({ plan }) => plan);
  const running = facts.isAuditing ? select("unsettled").map(({ plan }) => plan) : [];
  const warnings = [
    ...new Set([
      ...select("unknown").map(({ summary }) => summary),
      ...facts.notes,
      ...facts.revisions.map(({ note }) => note),
    ]),
  ];
  const mayRefuse = refusals < LIMITS.stopRefusals;

  if (failing.length > 0) {
    const fingerprint = failing.map((decision) => decision.fingerprint).join();
    // Other agents' edits move the fingerprint too, and are no progress of this one.
    const blocks = facts.hasChanges && fingerprint !== facts.fingerprint ? 0 : facts.blocks;
    if (mayRefuse && blocks < LIMITS.stopBlocks) {
      const refusal = describeBlock(failing, facts.othersFiles);
      return { kind: "block", refusal, plans, blocks: blocks + 1, fingerprint };
    }
    const summaries = failing.map(({ summary }) => summary).join("; ");
    warnings.push(`agent ${agent} was let go after ${refusals} blocks, and its work is NOT proven: ${summaries}`);
  } else if (running.length > 0) {
    const audit = `the audit of plan ${nameSome(running)} is still running`;
    const refusal = `Nothing has failed, but ${audit}. Change nothing, and finish again to wait for its result.`;
    if (mayRefuse && facts.waitsForAudit) return { kind: "wait", refusal };
    warnings.push(`${audit}, so the work is not proven yet. See its result with: plan-auditor status`);
  }
  return { kind: "stop", warning: warnings.join("\n") || undefined, letGo: plans, owed: running };
}

/**
 * Returns the review that stands in for one that threw. Settings that the agent broke send it back, or they would be a
 * way round the verdict.
 */
export function toErrorReview(error: UserError, hasEditedSettings: boolean): TurnReview {
  const state = hasCode(error, "invalid_settings") && hasEditedSettings ? "failing" : "unknown";
  const summary = state === "failing" ? error.message : `the work was not checked: ${error.message}`;
  const details = [...(error.problems ?? []).slice(0, 5), "Put that file back as it was."];
  return {
    decisions: [{ plan: "", state, summary, details, once: [], inputs: null, fingerprint: "" }],
    hasChanges: false,
    isAuditing: false,
    notes: [],
    revisions: [],
  };
}

function describeBlock(failing: StopDecision[], othersFiles: string[]): string {
  // A test change belongs to no one plan, so several may name it.
  const distinct = [...new Map(failing.map((decision) => [decision.summary, decision])).values()];
  const lines = distinct
    .slice(0, MAX_PLANS_SHOWN)
    .flatMap(({ summary, details }) => [`The work is not done: ${summary}.`, ...details]);
  if (failing.every(({ once }) => once.length > 0)) return lines.join("\n");
  if (othersFiles.length > 0)
    lines.push(
      `Other agents are working on ${nameSome(othersFiles)}. If the failure lies there, give that as your reason.`,
    );
  return [...lines, HOW_TO_GO_ON].join("\n");
}
