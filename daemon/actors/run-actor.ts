import { randomBytes } from "node:crypto";
import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../shared/errors";
import type { TokenUse } from "../../shared/protocol/runs";
import type { Call } from "../call";
import { withLease } from "../checks/lease";
import { secretsIn } from "../checks/redact";
import type { ActorReply, ActorRequest } from "./actor";
import { asAgent } from "./as-agent";
import { inheritedBy } from "./environment";
import { findActor } from "./find-actor";

/** Gives an actor one task. Nothing that it started outlives the call, or this process. */
export async function runActor(call: Call, request: ActorRequest): Promise<ActorReply> {
  const { services, signal } = call;
  const { actor, role, plan, prompt } = request;
  signal.throwIfAborted();
  const inherited = inheritedBy(call, request.env);
  const { work, timeoutMs, key } = findActor(services, actor, inherited);
  const secrets = [...secretsIn(inherited), key ?? ""];
  const agent = `actor-${randomBytes(6).toString("hex")}`;

  const use: TokenUse = { calls: 0, input_tokens: 0, output_tokens: 0 };
  const count = (more: TokenUse): void => {
    for (const kind of ["calls", "input_tokens", "output_tokens"] as const) use[kind] += more[kind];
    request.onUse?.(more);
  };
  const startedMs = performance.now();
  const record = (type: string, more?: object): Promise<unknown> => {
    const data = { actor, role, plan, agent, ...use, duration_ms: Math.round(performance.now() - startedMs), ...more };
    return services.ledger.write(({ append }) => append({ type, actor: `agent:${agent}`, data }));
  };

  const perform = (): Promise<string> =>
    withLease(call, { name: `actor:${agent}`, activity: `running actor ${actor}` }, (lease) => {
      const folder = realpathSync(request.folder ?? mkdtempSync(join(lease.folder, "empty-")));
      const access = request.folder === undefined ? "none" : request.mayWrite ? "write" : "read";
      const ours = { PLAN_AUDITOR_AGENT: agent, PLAN_AUDITOR_ROLE: role, PWD: folder };
      const env = { ...inherited, ...ours, ...(plan !== null && { PLAN_AUDITOR_PLAN_ID: plan }) };
      return work({ actor, prompt, folder, access, env, secrets, lease, timeoutMs, signal, count });
    });
  let text: string;
  try {
    text = await asAgent(call, agent, request, perform);
  } catch (error) {
    await record("actor.failed", { cause: signal.aborted ? "cancelled" : codeOf(error) || "internal" });
    signal.throwIfAborted();
    throw error;
  }
  await record("actor.finished");
  return { text, use };
}

/** Refuses an actor that could not be started, and runs nothing. */
export function assertActorUsable(call: Call, actor: string): void {
  findActor(call.services, actor, inheritedBy(call, undefined));
}
