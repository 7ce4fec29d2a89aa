import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { isInside } from "../../../shared/location/root";
import type { HookAnswer, HookEventOf } from "../../../shared/protocol/hooks";
import type { Conflict } from "../../../shared/schemas/doctor";
import { sha256 } from "../../base/support/digest";
import type { Claim } from "../../rules/claims/claim";
import type { Action, HookedAgent } from "../../state/agents/agent";
import { claimNow } from "../../state/agents/claim";
import { watchHeldFiles } from "../../state/agents/intrusions";
import { OverlapSearch, toConflicts } from "../../state/agents/overlaps";
import { resolveFileClaims } from "../../state/agents/paths";
import { suspectProofs } from "../../state/agents/proofs";
import { type Registry, withRegistry } from "../../state/agents/registry";
import { UNREADABLE } from "../../state/journal/coverage";
import { EDIT_TAKES_MS } from "../../state/journal/edits";
import { updateJournal } from "../../state/journal/settle";
import { recordToolEnd, refreshContents, saveBeforeEdit } from "../../state/journal/tools";
import { findPauseEnd } from "../../state/operator/pause";
import { beginAction, checkHeldFiles, endAction } from "./actions";
import { denyUnapprovedWrite } from "./approval";
import { describeHolders } from "./holders";
import { type Hook, withSession } from "./hook";
import { awaitAnswer, mayAsk, takeAnswer, toQuestion } from "./questions";
import { listInOtherCheckouts, listNestedRoots } from "./reach";

const WHAT_TO_DO =
  "Nothing was edited. Work on other files, and try again when that agent has finished. Do not go round this with a shell command. If you cannot go on without it, tell the person you work for.";

export async function handleEdit(hook: Hook, event: HookEventOf<"edit">): Promise<HookAnswer> {
  if (hook.agent !== undefined) {
    const answer = await withSession(hook, (registry, agent) => applyEdit(hook, registry, agent, event));
    // What an agent without hooks has written must be journalled as its own first.
    if (answer.question !== undefined) await updateJournal(hook.services, {});
    return answer;
  }
  const claims = resolveEditClaims(hook, event);
  if (claims.length === 0 || event.phase !== "before") return {};
  const paths = claims.map(({ path }) => path);
  return withRegistry(
    hook.services,
    (registry) => denyUnapprovedWrite(hook, registry, () => paths) ?? checkEditedFiles(hook, registry, "", claims),
  );
}

export function applyEdit(hook: Hook, registry: Registry, agent: HookedAgent, event: HookEventOf<"edit">): HookAnswer {
  const claims = resolveEditClaims(hook, event);
  if (claims.length === 0)
    return (event.phase === "before" && denyUnapprovedWrite(hook, registry, () => listElsewhere(hook, event))) || {};
  const paths = claims.map(({ path }) => path);
  const key = `edit ${event.call ?? sha256(paths.join("\0"))}`;
  const allowed = takeAnswer(registry, agent, key, event.phase);
  if (event.phase !== "before") {
    if (allowed && event.phase === "after") beginAllowedEdit(hook, registry, agent, allowed, claims);
    const wasAnnounced = endAction(registry, agent, key) !== undefined;
    if (event.phase === "after" && !wasAnnounced)
      recordToolEnd(registry, agent, toAction(key, paths, registry.now.wallMs - EDIT_TAKES_MS), true);
    if (event.phase === "after") suspectProofs(registry, agent, paths);
    return {};
  }
  const tooEarly = denyUnapprovedWrite(hook, registry, () => paths);
  if (tooEarly) return tooEarly;
  if (event.rehearsal) return checkEditedFiles(hook, registry, agent.id, claims);
  const answer = claimEditedFiles(hook, registry, agent, claims);
  if (answer.question !== undefined) {
    const contents = saveBeforeEdit(registry, paths);
    awaitAnswer(registry, agent, { ...toAction(key, paths, registry.now.wallMs), contents });
  }
  if (answer.refusal !== undefined) return answer;
  checkHeldFiles(registry, paths);
  watchHeldFiles(registry, agent, paths);
  const contents = saveBeforeEdit(registry, paths);
  beginAction(registry, agent, { ...toAction(key, paths, registry.now.wallMs), contents });
  suspectProofs(registry, agent, paths);
  return answer;
}

/** The owner may have gone on while the person thought, so the edit starts from what the journal saw last. */
function beginAllowedEdit(hook: Hook, registry: Registry, agent: HookedAgent, asked: Action, claims: Claim[]): void {
  const free = claims.filter((file) => registry.roster.index.overlapping(file).length === 0);
  claimEditedFiles(hook, registry, agent, free);
  beginAction(registry, agent, { ...asked, contents: refreshContents(registry, asked) });
}

function toAction(key: string, writes: string[], startedMs: number): Action {
  return { kind: "edit", key, startedMs, mayWrite: true, writes, names: [], calls: [] };
}

/** A worktree that lies inside this workspace has claims of its own. */
function resolveEditClaims({ services: { workspace }, cwd }: Hook, { paths }: HookEventOf<"edit">): Claim[] {
  const nested = listNestedRoots(workspace).map((root) => relative(workspace.root, root));
  return resolveFileClaims(workspace, cwd, paths).filter(
    ({ kind, path }) => kind === "file" && !nested.some((root) => isInside(root, path)),
  );
}

function listElsewhere({ services, cwd }: Hook, { paths }: HookEventOf<"edit">): string[] {
  return listInOtherCheckouts(
    services.workspace,
    paths.map((path) => resolve(cwd, path)),
  );
}

function claimEditedFiles(hook: Hook, registry: Registry, agent: HookedAgent, claims: Claim[]): HookAnswer {
  const wanted = claims.filter((file) => registry.roster.index.overlapping(file, isHeldBy(agent.id)).length === 0);
  if (wanted.length === 0) return {};
  const mode = hook.services.readModeOrDefault();
  const { conflicts, refusal } = claimNow(registry, { agent: agent.id, claims: wanted, mode, forTurn: true });
  if (refusal?.code === "queued" && !findPauseEnd(registry.writer.state))
    return { refusal: `${refusal.message}. ${WHAT_TO_DO}` };
  const answer = answerConflicts(hook, registry, conflicts);
  const isAsked = answer.refusal !== undefined && !registry.isReplay && mayAsk(hook) && canSave(registry, claims);
  return isAsked ? { ...answer, question: toQuestion(describeHolders(registry, conflicts)) } : answer;
}

function canSave({ workspace }: Registry, claims: Claim[]): boolean {
  const sizeOf = ({ path }: Claim): number | undefined =>
    ignoring(UNREADABLE, () => statSync(join(workspace.root, path), { throwIfNoEntry: false }))?.size;
  return claims.every((claim) => (sizeOf(claim) ?? 0) <= LIMITS.keptFileBytes);
}

function checkEditedFiles(hook: Hook, registry: Registry, agent: string, claims: Claim[]): HookAnswer {
  return answerConflicts(
    hook,
    registry,
    toConflicts(agent, new OverlapSearch(registry).findHeldOverlaps(agent, claims)),
  );
}

function answerConflicts({ services }: Hook, registry: Registry, conflicts: Conflict[]): HookAnswer {
  if (conflicts.length === 0 || findPauseEnd(registry.writer.state)) return {};
  const held = describeHolders(registry, conflicts);
  if (services.readModeOrDefault() !== "parallel-warn") return { refusal: `${held} ${WHAT_TO_DO}` };
  return { context: `${held} Keep that agent's changes.`, warning: `two agents are editing one file: ${held}` };
}

function isHeldBy(id: string): (held: { agent: string }) => boolean {
  return ({ agent }) => agent === id;
}
