import type { TurnBeginNews, TurnEndNews } from "../../../shared/protocol/activity";
import type { HookEventOf } from "../../../shared/protocol/hooks";
import { HOOK_MARK } from "../../../shared/text";
import { type Agent, createTurn, type HookedAgent } from "../../state/agents/agent";
import { isInBackground, listSubagents } from "../../state/agents/background";
import { listDependants } from "../../state/agents/family";
import { type Registry, summarisePaths } from "../../state/agents/registry";
import { selectChanges } from "../../state/journal/read";
import { closeActions, handOverCommands } from "./actions";
import { toShortLine } from "./short-line";

const MAX_UNJUDGED_TURNS = 200;

export type Ending = Pick<TurnEndNews, "ending" | "reason">;

const INTERRUPTED: Ending = { ending: "interrupted", reason: null };

/** Begins a turn at a message, and first ends one that was interrupted without our being told. */
export function beginTurn(registry: Registry, agent: HookedAgent, event: HookEventOf<"prompt">): undefined {
  const { text, turn: id, ended } = event;
  const { isOpen, isWaiting, refusals, id: runningId } = agent.session.turn;
  // Some hosts hand our own block back as the next message.
  if (refusals > 0 && text.includes(HOOK_MARK) && !ended) return;
  // The person may steer a turn that goes on, and the host may bring it news.
  const goesOn = isWaiting || ended !== undefined || (id !== undefined && id === runningId);
  if (isOpen && !goesOn) interruptTurn(registry, agent);
  else if (!goesOn) endForegroundSubagents(registry, agent);
  // Whatever its background work has changed since the last turn belongs to this one.
  const { turn } = agent.session;
  const isNew = !turn.isOpen || turn.isUnprompted;
  if (!turn.isOpen) turn.startSeq = registry.writer.state.end.count;
  Object.assign(turn, { id, isOpen: true, isWaiting: false, isUnprompted: undefined });
  const prompt = toShortLine(text, 120);
  if (!ended && (isNew || isWaiting)) agent.action = prompt || agent.action;
  if (isNew) recordTurn(registry, agent, "turn.began", { prompt });
}

/** Ends a turn whose work has not been judged, and remembers that work for the next stop. */
export function interruptTurn(registry: Registry, agent: HookedAgent, ending: Ending = INTERRUPTED): undefined {
  endForegroundSubagents(registry, agent);
  rememberUnjudgedWork(registry, agent);
  endTurn(registry, agent, ending);
}

export function endTurn(registry: Registry, agent: HookedAgent, ending: Ending): undefined {
  const claims = registry.roster.listClaims(agent.id).filter(({ forTurn }) => forTurn);
  for (const claim of claims) registry.roster.revoke(claim);
  if (claims.length > 0) registry.record("released", `agent:${agent.id}`, summarisePaths(agent.id, claims));
  agent.stamps = agent.stamps.filter(([watched]) => !claims.some(({ path }) => path === watched));
  closeTurn(registry, agent, ending);
  agent.lost = [];
}

/**
 * Releases an agent whose conversation is over, with its subagents and aliases. An alias that it registered for another
 * process stays, as that process's.
 */
export function endSession(registry: Registry, agent: HookedAgent): undefined {
  for (const relative of listDependants(registry.roster, agent)) {
    if (relative.process) registry.roster.save(Object.assign(relative, { aliasOf: undefined }));
    else releaseAgent(registry, relative);
  }
  releaseAgent(registry, agent);
}

function endForegroundSubagents(registry: Registry, agent: HookedAgent): void {
  for (const subagent of listSubagents(registry.roster, agent))
    if (!isInBackground(subagent, agent)) endSession(registry, subagent);
}

/** A subagent has no turns: its work is its parent's. */
function recordTurn(
  { writer, now }: Registry,
  { id, parent, session }: HookedAgent,
  type: "turn.began" | "turn.ended",
  news: Ending | Pick<TurnBeginNews, "prompt">,
): void {
  if (parent !== undefined) return;
  const data = { agent: id, turn: session.turn.number, at: new Date(now.wallMs).toISOString(), ...news };
  writer.append({ type, actor: `agent:${id}`, data });
}

function closeTurn(registry: Registry, agent: HookedAgent, { ending, reason }: Ending): void {
  closeActions(registry, agent);
  // Between two turns there is one that nothing has begun. It is only worth a record if its stop was judged.
  if (agent.session.turn.isOpen || (ending !== "interrupted" && ending !== "nothing_to_judge"))
    recordTurn(registry, agent, "turn.ended", { ending, reason: reason && toShortLine(reason) });
  const number = Math.max(registry.now.wallMs, agent.session.turn.number + 1);
  agent.session.turn = createTurn(registry.writer.state.end.count, number);
}

function rememberUnjudgedWork(registry: Registry, agent: HookedAgent): void {
  closeActions(registry, agent);
  const { session } = agent;
  const { turn, unscanned, unjudged } = session;
  const filter = { agents: [agent.id], turns: [turn.number], afterId: turn.blockedAtId };
  const hasWorked =
    unscanned?.some((tool) => tool.turn === turn.number) || selectChanges(registry.journal, filter).length > 0;
  const turns = [...(unjudged?.turns ?? []), ...(hasWorked ? [turn.number] : [])].slice(-MAX_UNJUDGED_TURNS);
  const owed = [...new Set([...(unjudged?.owed ?? []), ...turn.owed])];
  const isDue = unjudged?.isDue || (hasWorked && (turn.hasWaited || !turn.isOpen));
  if (turns.length + owed.length > 0) session.unjudged = { turns, owed, isDue };
}

function releaseAgent(registry: Registry, agent: Agent): void {
  if (agent.state === "released") return;
  const claims = registry.roster.listClaims(agent.id);
  for (const claim of claims) registry.roster.revoke(claim);
  if (agent.session) {
    handOverCommands(registry, agent as HookedAgent);
    rememberUnjudgedWork(registry, agent as HookedAgent);
    closeTurn(registry, agent as HookedAgent, { ...INTERRUPTED, reason: "its conversation ended" });
  }
  registry.roster.save(Object.assign(agent, { state: "released", stamps: [], proofs: [], lost: [] }));
  registry.record("released", `agent:${agent.id}`, summarisePaths(agent.id, claims));
}
