import { UserError } from "../../shared/errors";
import { identifyProcess, isAlive } from "../../shared/processes";
import type { ParsedParams, Result } from "../../shared/protocol/methods";
import type { Call } from "../call";
import type { Services } from "../services";
import { withRegistry } from "./registry";

/** Registering again keeps the agent's claims, so that a restarted script does not lose its files. */
export function registerAgent(
  { services }: Call,
  params: ParsedParams<"agents.register">,
): Promise<Result<"agents.register">> {
  const { agent: id, pid } = params;
  const process = pid === undefined ? null : identifyProcess(pid);
  if (process && !isAlive(process)) {
    throw new UserError(
      "bad_usage",
      `there is no process ${pid}`,
      "Give the pid of the running agent, or leave --pid out.",
    );
  }
  const { heartbeat_sec } = services.settings();
  return withRegistry(services, (registry) => {
    const { roster, now } = registry;
    const known = roster.agents.get(id);
    const live = known && registry.isLive(known) ? known : undefined;
    const task_id = params.task_id ?? live?.task_id ?? "default";
    const plan_id = params.plan_id ?? live?.plan_id ?? "default";
    const identity = { id, task_id, plan_id, process: process ?? live?.process ?? null };
    roster.save({
      ...identity,
      state: "active",
      action: live?.action ?? "",
      seen: now,
      progressMs: now.wallMs,
      lost: [],
    });
    registry.record("registered", `agent:${id}`, { agent: id, task_id, plan_id, pid: identity.process?.pid ?? null });
    return { registered: id, heartbeat_sec, lost_files: known?.lost ?? [] };
  });
}

export function heartbeat(
  { services }: Call,
  { agent: id, action }: ParsedParams<"agents.heartbeat">,
): Promise<Result<"agents.heartbeat">> {
  return withRegistry(services, (registry) => {
    const agent = registry.renew(id);
    if (action !== undefined && action !== agent.action) {
      registry.roster.save(Object.assign(agent, { action, progressMs: registry.now.wallMs }));
    }
    return { heartbeat: id, lost_files: registry.reportLost(agent) };
  });
}

/** Keeps a registered caller alive for as long as its call takes: an agent that waits for an audit cannot speak. */
export async function whileRenewing<T>(
  { services, caller }: Call,
  isProgress: boolean,
  work: () => Promise<T>,
): Promise<T> {
  const { agent } = caller;
  if (agent === undefined) return work();
  const everyMs = await renewQuietly(services, agent, isProgress);
  const timer = everyMs && setInterval(() => void renewQuietly(services, agent, false), everyMs);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** Returns how soon to renew again. What stops a renewal is for the call itself to report. */
async function renewQuietly(services: Services, id: string, isProgress: boolean): Promise<number | undefined> {
  try {
    if (!services.ledger.read((db) => db.get("SELECT 1 FROM agents WHERE id = ?", id))) return undefined;
    await withRegistry(services, (registry) => {
      if (registry.require(id).state === "released") return;
      const agent = registry.renew(id);
      if (isProgress) registry.roster.save(Object.assign(agent, { progressMs: registry.now.wallMs }));
    });
    return (services.settings().owner_timeout_sec * 1000) / 4;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
