// What the hooks do for the full audit that follows a selection.
import { UserError } from "../../../shared/errors";
import { readFullAuditor } from "../../../shared/full-auditor";
import type { HookAnswer, HookEvent } from "../../../shared/protocol/hooks";
import type { ParsedParams, Result } from "../../../shared/protocol/methods";
import { FULL_AUDIT_NOTICE } from "../../proof/full-audit/conclude";
import { resumeFullAudit } from "../../proof/full-audit/launch";
import { withRegistry } from "../../state/agents/registry";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import { makeFullAuditGiveWay } from "../../state/context/give-way";
import { isAnyPlanLeased, isCalledByCheck } from "../../state/context/lease";
import type { Hook } from "./hook";

/** Answers a tool that may write, and ends the full audit's checks before it starts. */
export async function withWayCleared({ services, call }: Hook, answer: () => Promise<HookAnswer>): Promise<HookAnswer> {
  if (isCalledByCheck(call)) return answer();
  // What the checks have written must be there before the tool's scan, or it would count as the tool's.
  await makeFullAuditGiveWay(services.workspace);
  const answered = await answer();
  // It may have begun just before the tool was recorded.
  await makeFullAuditGiveWay(services.workspace);
  return answered;
}

/** Starts a full audit that a restart or a pause has left due. */
export async function resumeAtTurnBounds({ services, call }: Hook, { kind }: HookEvent): Promise<void> {
  if (kind !== "start" && kind !== "stop") return;
  await resumeFullAudit(services, getCallerEnvironment(call)).catch((error) => {
    if (!(error instanceof UserError)) throw error;
  });
}

/** Says whether a stopped agent is to be woken, or may yet be. Only the newest of its wakers is kept waiting. */
export function pollForWake(
  { services }: Call,
  { agent: id, waker }: ParsedParams<"hooks.wake">,
): Promise<Result<"hooks.wake">> {
  return withRegistry(services, (registry) => {
    const agent = registry.roster.agents.get(id);
    if (!agent?.session || !registry.isAround(id) || waker < (agent.session.waker ?? 0)) return { may_come: false };
    if (waker !== agent.session.waker) {
      agent.session.waker = waker;
      registry.roster.save(agent);
    }
    // Its stop is still being judged, or it is at work and hears the news at its next step.
    if (agent.session.turn.isOpen) return { may_come: true };
    if (agent.notices.some((notice) => notice.startsWith(FULL_AUDIT_NOTICE)))
      return { may_come: false, news: registry.takeNews(agent).notices.join("\n") };
    return { may_come: readFullAuditor(services.workspace) !== undefined || isAnyPlanLeased(registry.writer.db) };
  });
}
