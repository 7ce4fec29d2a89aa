import { randomBytes } from "node:crypto";
import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../../shared/errors";
import type { TokenUse } from "../../../shared/protocol/runs";
import { redact, secretsIn } from "../../base/process/redact";
import { gatherSecrets } from "../../proof/checks/known-secrets";
import type { Call } from "../../state/context/call";
import { buildInheritedEnvironment } from "../../state/context/inherited-environment";
import { withLease } from "../../state/context/lease";
import type { ActorReply, ActorRequest } from "./actor";
import { withActorAsAgent } from "./as-agent";
import { findActor } from "./find-actor";
import { Mask } from "./mask";

/**
 * Gives an actor one task. Every prompt loses its secrets here. Nothing that it started outlives the call, or this
 * process.
 */
export async function runActor(call: Call, request: ActorRequest): Promise<ActorReply> {
  const { services, signal } = call;
  const { actor, role, plan, mayWrite, origin = services.workspace.root } = request;
  signal.throwIfAborted();
  const inherited = buildInheritedEnvironment(call, request.env);
  const { work, timeoutMs, key } = findActor(services, actor, inherited);
  const secrets = [...(await gatherSecrets(call, origin)), ...secretsIn(inherited), ...secretsIn({ API_KEY: key })];
  const mask = new Mask(secrets, mayWrite);
  const prompt = mask.hidePrompt(request.prompt);
  const values = [...mask.values];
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
    withLease(call, { name: `actor:${agent}`, activity: `running actor ${actor}` }, async (lease) => {
      const folder = realpathSync(request.folder ?? mkdtempSync(join(lease.folder, "empty-")));
      const access = request.folder === undefined ? "none" : mayWrite ? "write" : "read";
      const ours = { PLAN_AUDITOR_AGENT: agent, PLAN_AUDITOR_ROLE: role, PWD: folder };
      const env = { ...inherited, ...ours, ...(plan !== null && { PLAN_AUDITOR_PLAN_ID: plan }) };
      const listUnignored = (): Promise<string[]> => services.workers.run("listUnignored", { folder, origin });
      try {
        return await work({
          actor,
          prompt,
          folder,
          access,
          checks: request.checks ?? [],
          env,
          secrets,
          mask,
          listUnignored,
          lease,
          timeoutMs,
          signal,
          count,
        });
      } finally {
        // A program writes files by itself, so it may have copied a mark from its prompt.
        if (values.length > 0) await services.workers.run("restoreMarks", { folder, values });
      }
    });
  let text: string;
  try {
    text = await withActorAsAgent(call, agent, request, perform);
  } catch (error) {
    await record("actor.failed", { cause: signal.aborted ? "cancelled" : codeOf(error) || "internal" });
    signal.throwIfAborted();
    throw error;
  }
  await record("actor.finished");
  // The reply to work is only kept on record. Any other is parsed first, and then goes through redactReply.
  return { text: mayWrite ? redact(text, secrets) : text, use };
}

/** Refuses an actor that could not be started, and runs nothing. */
export function assertActorUsable(call: Call, actor: string): void {
  findActor(call.services, actor, buildInheritedEnvironment(call, undefined));
}
