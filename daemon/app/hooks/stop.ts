// Carries out what turn-end.ts decides about an agent that says it has finished.

import type { HookAnswer, HookEventOf } from "../../../shared/protocol/hooks";
import { SETTINGS_FILE } from "../../rules/contract/settings";
import type { HookedAgent } from "../../state/agents/agent";
import { isAmongTasks, leaveCommandsRunning, listSubagents } from "../../state/agents/background";
import { findHeldFiles } from "../../state/agents/held-files";
import { relyOnProof } from "../../state/agents/proofs";
import type { Registry } from "../../state/agents/registry";
import { listChanges, selectChanges } from "../../state/journal/read";
import { readLastId } from "../../state/journal/rows";
import { settleJournal } from "../../state/journal/settle";
import { mayHaveChangedFiles, summariseTurn, type TurnSummary } from "../../state/journal/turn-summary";
import { findPauseEnd } from "../../state/operator/pause";
import { readRepository } from "../../state/plans/protected-forms";
import { type StoredTestChange, TEST_CHANGE_FACTS } from "../../state/plans/test-changes";
import { describeHold, listHolds } from "../../workflow/review/hold";
import { describeUnapprovedWork } from "../../workflow/review/unapproved-work";
import { findReasonForGivingUp } from "./agent-plans";
import { type Hook, withSession } from "./hook";
import { reviewTurn } from "./review-turn";
import { toShortLine } from "./short-line";
import { isCleared } from "./stop-decision";
import { endSubagent, keepOnlyTasks } from "./tasks";
import { endTurn, interruptTurn } from "./turn";
import { decideTurnEnd, screenStop, type TurnReview, toErrorReview } from "./turn-end";
import { joinSummaries, nameEnding } from "./turn-ending";

const MAX_TOLD = 300;
const NOT_AUDITED_YET = "the agent is waiting for background work, so its changes are not audited yet";

/** Lets the agent stop, or sends it back. */
export async function handleStop(event: Hook, stop: HookEventOf<"stop">): Promise<HookAnswer> {
  const hook = { ...event, canTell: false };
  const { tasks = [], interrupted = false } = stop;
  let toJudge: TurnSummary | undefined;
  if (stop.tasks && hook.parent === undefined)
    await withSession(hook, (registry, agent) => keepOnlyTasks(registry, agent, stop));
  await settleJournal(hook.services);
  const early = await withSession(hook, (registry, agent) => {
    const { session } = agent;
    if (stop.leavesCommands) for (const action of session.actions) action.isBackground ||= action.kind === "shell";
    const summary = summariseTurn(registry, agent);
    // An agent answers for a change that the person has rejected, even in a turn in which it changes nothing.
    const rejected = listOwnTestChanges(hook, registry, agent, "rejected").map(({ plan }) => plan);
    const turn = { ...summary, owed: [...summary.owed, ...rejected] };
    const isPaused = findPauseEnd(registry.writer.state) !== null;
    const [hold] = listHolds(hook.call, registry);
    const screening = screenStop({
      turn,
      isSubagent: agent.parent !== undefined,
      isInterrupted: interrupted,
      isHeld: hold !== undefined,
      isPaused,
      tasks,
      awaited: [
        ...(session.awaited ?? []),
        ...session.actions.flatMap(({ isServer, task }) => (isServer && task) || []),
      ],
      hasLiveSubagent: listSubagents(registry.roster, agent).some(
        (subagent) => registry.isLive(subagent) && (stop.delegated || isAmongTasks(subagent, tasks)),
      ),
    });
    switch (screening) {
      case "subagent":
        return endSubagent(registry, agent);
      case "interrupted":
        return interruptTurn(registry, agent);
      case "held":
        // It answers for this turn's work when it goes on.
        interruptTurn(registry, agent, { ending: "in_review", reason: hold ? `its ${describeHold(hold)}` : null });
        return hold && { warning: `the agent has stopped, and its ${describeHold(hold)}: plan-auditor ui` };
      case "nothing_to_judge": {
        const reasonForGivingUp = findReasonForGivingUp(registry.writer, undefined, turn);
        const facts = { hasChanges: mayHaveChangedFiles(turn), isPaused, reasonForGivingUp };
        return endTurn(registry, agent, nameEnding({ ...facts, decisions: [], changedTests: [] }));
      }
      case "waiting":
        session.awaited = tasks;
        Object.assign(session.turn, { isWaiting: true, hasWaited: true });
        leaveCommandsRunning(agent, registry.now.wallMs);
        return turn.changed.length + turn.owed.length > 0 || turn.unjudged ? { warning: NOT_AUDITED_YET } : undefined;
      case "judge":
        session.awaited = tasks;
        session.turn.isWaiting = false;
        toJudge = turn;
        return undefined;
    }
  });
  const judged = toJudge;
  if (!judged) return early;
  const review = await hook.services
    .reuseStateDuring(() => reviewTurn(hook, judged))
    .catch((error) => toErrorReview(error, hasEditedSettings(hook)));
  // The host has given up waiting, so the agent would never read a block.
  hook.call.signal.throwIfAborted();
  return withSession(hook, (registry, agent) => concludeTurn(hook, registry, agent, review, judged));
}

function listOwnTestChanges(
  { services }: Hook,
  { writer }: Registry,
  { id }: HookedAgent,
  status: StoredTestChange["status"],
): StoredTestChange[] {
  const changes = readRepository(services, writer.state).listByPrefix(TEST_CHANGE_FACTS);
  return changes.flatMap(({ data }) => (data.status === status && data.agents.includes(id) ? data : []));
}

function hasEditedSettings({ services, agent }: Hook): boolean {
  return listChanges(services, { paths: [SETTINGS_FILE] }).at(-1)?.agent === agent;
}

function concludeTurn(
  hook: Hook,
  registry: Registry,
  agent: HookedAgent,
  review: TurnReview,
  judged: TurnSummary,
): HookAnswer {
  const { turn } = agent.session;
  for (const { state, plan, inputs } of review.decisions)
    if (state === "proven") relyOnProof(registry, agent, plan, inputs);
  const end = decideTurnEnd({
    ...review,
    notes: [...review.notes, ...describeUnapprovedWork(hook.call, registry)],
    agent: agent.id,
    blocks: turn.blocks,
    refusals: turn.refusals,
    fingerprint: turn.fingerprint,
    waitsForAudit: hook.services.readSettingsOrDefaults().stop !== "background",
    othersFiles: findHeldFiles(registry, agent.id).others.map(({ path }) => path),
  });
  const failing = review.decisions.filter(({ state }) => state === "failing");
  const told = end.kind === "stop" ? review.revisions.map(({ key }) => key) : failing.flatMap(({ once }) => once);
  agent.session.told = [...(agent.session.told ?? []), ...told].slice(-MAX_TOLD);
  if (!review.isAuditing) agent.session.judgedSeq = registry.writer.state.end.count;
  if (end.kind === "stop") {
    if (end.letGo.length > 0) registry.record("let_go", "supervisor", { agent: agent.id, plans: end.letGo });
    // A subagent may have gone on while the audit ran.
    const filter = { agents: [agent.id], turns: [turn.number], afterId: judged.lastId };
    const turns = selectChanges(registry.journal, filter).length > 0 ? [turn.number] : [];
    const isDue = turns.length > 0;
    agent.session.unjudged = isDue || end.owed.length > 0 ? { turns, owed: end.owed, isDue } : undefined;
    const reasonForGivingUp = findReasonForGivingUp(registry.writer, undefined, judged);
    const isProven = review.decisions.every(isCleared);
    const waiting = isProven ? [] : listOwnTestChanges(hook, registry, agent, "open");
    const changedTests = [...new Set(waiting.map(({ file }) => file))];
    endTurn(
      registry,
      agent,
      nameEnding({
        decisions: review.decisions,
        hasChanges: judged.changed.length > 0,
        reasonForGivingUp,
        changedTests,
      }),
    );
    return { warning: end.warning };
  }
  if (end.kind === "block") {
    Object.assign(turn, {
      blocks: end.blocks,
      fingerprint: end.fingerprint,
      blockedAtId: readLastId(registry.writer.db),
    });
    const reason = toShortLine(joinSummaries(failing));
    registry.record("blocked", "supervisor", {
      agent: agent.id,
      turn: turn.number,
      plans: end.plans,
      block: end.blocks,
      reason,
    });
  }
  turn.refusals++;
  turn.owed = review.decisions.map(({ plan }) => plan);
  return { refusal: end.refusal };
}
