import { ignoring } from "../../../shared/errors";
import { readFullAuditor } from "../../../shared/full-auditor";
import { LIMITS } from "../../../shared/limits";
import type { HookAnswer, HookEventOf } from "../../../shared/protocol/hooks";
import type { SimpleCommand } from "../../base/shell/commands";
import type { NamedPath } from "../../base/shell/effects";
import { sha256 } from "../../base/support/digest";
import { explainTests } from "../../proof/inbox/explain";
import { blockPlans } from "../../proof/sealing/block";
import { resolveClaim } from "../../rules/claims/resolve";
import { mayAffectFiles } from "../../rules/effects/predict";
import type { Action, Agent, HookedAgent } from "../../state/agents/agent";
import { findFileOwners, watchHeldFiles } from "../../state/agents/intrusions";
import { getClaimRoot, resolveFileClaims } from "../../state/agents/paths";
import { suspectProofs } from "../../state/agents/proofs";
import type { Registry } from "../../state/agents/registry";
import { updateJournal } from "../../state/journal/settle";
import { findPauseEnd } from "../../state/operator/pause";
import { DryLedger } from "../../storage/ledger/dry-ledger";
import { beginAction, checkHeldFiles, endAction } from "./actions";
import { denyUnapprovedWrite } from "./approval";
import { followDetachedProcess, foreseeEnd, keepCommandOpen } from "./background-commands";
import { toOperatorDenial } from "./denials";
import { withWayCleared } from "./full-audit";
import { screenLine } from "./harm/screen";
import { type Hook, withSession } from "./hook";
import { joinAnswers } from "./news";
import { takeAnswer } from "./questions";
import { isCallFor } from "./reach";
import {
  findExplanation,
  findGivingUp,
  findReleasedAgent,
  listAnnouncedCalls,
  listTargets,
  sumEffects,
} from "./shell-rules";

/** Notes that a shell line is about to run, and returns what the agent is told. */
export async function beginShell(
  hook: Hook,
  event: HookEventOf<"shell">,
  commands: SimpleCommand[],
): Promise<HookAnswer> {
  const begin = (): Promise<HookAnswer> =>
    withSession(hook, (registry, agent) => applyShellStart(hook, registry, agent, event, commands));
  const mayDisturb = readFullAuditor(hook.services.workspace) && sumEffects(commands).mayWrite;
  const begun = await (mayDisturb ? withWayCleared(hook, begin) : begin());
  if (begun.refusal !== undefined) return begun;
  const answer = mayAffectFiles(commands) ? await screenBegunLine(hook, event, commands, begun) : begun;
  const canRecord = hook.agent !== undefined && !(hook.services.ledger instanceof DryLedger);
  const recorded = canRecord && (await recordReason(hook, commands).catch(() => undefined));
  return recorded ? joinAnswers({ context: recorded }, answer) : answer;
}

/** Adds what the line's effects on files call for to the answer so far. */
async function screenBegunLine(
  hook: Hook,
  event: HookEventOf<"shell">,
  commands: SimpleCommand[],
  begun: HookAnswer,
): Promise<HookAnswer> {
  // Nothing was scanned for a line that only stages files.
  if (!sumEffects(commands).mayWrite || hook.agent === undefined) await updateJournal(hook.services, {});
  const screened = await screenLine(hook, toActionKey(event), commands);
  if (screened.refusal === undefined) return joinAnswers(begun, screened);
  // A host shows nothing else beside a refusal, and news is told only once.
  const refusal = [screened.refusal, begun.context].join("\n").trim();
  return { ...(screened.question && begun), ...screened, refusal, warning: begun.warning };
}

/** An agent's sandbox may keep the command itself from reaching us, and giving a reason must always work. */
async function recordReason({ call }: Hook, commands: SimpleCommand[]): Promise<string | undefined> {
  const [givingUp, explanation] = [findGivingUp(commands), findExplanation(commands)];
  if (!(givingUp ?? explanation) || !isCallFor(call.services.workspace, commands)) return undefined;
  if (givingUp) return blockPlans(call, givingUp).then(() => "Your reason is recorded, and you may stop.");
  return explanation && explainTests(call, explanation).then(() => "Your reason for the test change is recorded.");
}

export function applyShellStart(
  hook: Hook,
  registry: Registry,
  agent: HookedAgent,
  event: HookEventOf<"shell">,
  commands: SimpleCommand[],
): HookAnswer {
  const released = findReleasedAgent(commands, agent.id, (id) => findLiveAgent(registry, id));
  if (released !== undefined && !findPauseEnd(registry.writer.state))
    return { refusal: toOperatorDenial(`releasing the claims of agent ${released}`).reason };
  const tooEarly = denyUnapprovedWrite(hook, registry, () => resolveTargets(registry, event, commands));
  if (tooEarly) return tooEarly;
  const action = toAction(registry, event, commands);
  takeAnswer(registry, agent, action.key, "before");
  const named = [...action.writes, ...action.names];
  // What changed before this command is not its doing.
  checkHeldFiles(registry, named);
  for (const path of named) for (const owner of findFileOwners(registry, path)) watchHeldFiles(registry, owner, [path]);
  beginAction(registry, agent, action);
  agent.session.denied = undefined;
  return {};
}

export function applyShellEnd(registry: Registry, agent: HookedAgent, event: HookEventOf<"shell">): undefined {
  const allowed = takeAnswer(registry, agent, toActionKey(event), event.phase);
  if (allowed) beginAction(registry, agent, allowed);
  if (keepCommandOpen(agent, toActionKey(event), event)) return;
  const { session } = agent;
  if (event.phase === "after" && session.denied?.key === toActionKey(event))
    beginAction(registry, agent, session.denied);
  session.denied = undefined;
  const action = endAction(registry, agent, toActionKey(event));
  followDetachedProcess(registry, agent, action);
  if (action?.writes.length) suspectProofs(registry, agent, action.writes);
  if (action?.mayWrite) suspectProofs(registry, agent, []);
}

function toActionKey({ call, command }: HookEventOf<"shell">): string {
  return `shell ${call ?? sha256(command)}`;
}

function toAction(registry: Registry, event: HookEventOf<"shell">, commands: SimpleCommand[]): Action {
  const { mayWrite, writes, names } = sumEffects(commands);
  return {
    kind: "shell",
    key: toActionKey(event),
    startedMs: registry.now.wallMs,
    mayWrite,
    writes: resolveFiles(registry, writes),
    names: resolveFiles(registry, names),
    calls: listAnnouncedCalls(commands),
    ...foreseeEnd(commands),
  };
}

/** Returns those of the line's targets that lie in the workspace, relative to it. */
function resolveTargets(
  { workspace }: Registry,
  { paths = [] }: HookEventOf<"shell">,
  commands: SimpleCommand[],
): string[] {
  const some = [...paths, ...listTargets(commands)].slice(0, LIMITS.shellPaths);
  return resolveFileClaims(workspace, workspace.root, some).map(({ path }) => path);
}

/** Returns the workspace-relative files among these paths. A glob stands for the claimed files that it matches. */
function resolveFiles({ workspace, roster }: Registry, named: NamedPath[]): string[] {
  const some = named.slice(0, LIMITS.shellPaths);
  const literal = some.filter(({ isGlob }) => !isGlob).map(({ path }) => path);
  const globs = some.flatMap(({ path, isGlob }) => {
    if (!isGlob) return [];
    return (
      ignoring(["invalid_path", "limit_exceeded"], () => resolveClaim(getClaimRoot(workspace), workspace.root, path)) ??
      []
    );
  });
  const matched = globs.flatMap((glob) =>
    glob.kind === "glob" ? roster.index.overlapping(glob, ({ kind }) => kind === "file") : [glob],
  );
  const files = [...resolveFileClaims(workspace, workspace.root, literal), ...matched].filter(
    ({ kind }) => kind === "file",
  );
  return [...new Set(files.map(({ path }) => path))].slice(0, LIMITS.shellPaths);
}

function findLiveAgent(registry: Registry, id: string): Agent | undefined {
  const agent = registry.roster.agents.get(id);
  return agent && registry.isLive(agent) ? agent : undefined;
}
