import { UserError } from "../../shared/errors";
import { LIMITS } from "../../shared/limits";
import { isAlive } from "../../shared/processes";
import { capped } from "../../shared/text";
import type { Transaction } from "../ledger/ledger";
import type { Services } from "../services";
import type { Moment } from "./clock";
import { type Agent, type HeldClaim, Roster } from "./roster";

const FORGET_AFTER_MS = 24 * 3600 * 1000;

/** Runs `work` on the agents, under the ledger's write lock. */
export function withRegistry<T>(services: Services, work: (registry: Registry) => T): Promise<T> {
  const timeoutMs = services.settings().owner_timeout_sec * 1000;
  return services.ledger.write((transaction) => work(new Registry(services, transaction, timeoutMs)));
}

/** The rules of liveness. An agent expires when it is next looked at, so they hold with no daemon too. */
export class Registry {
  readonly roster: Roster;
  readonly now: Moment;

  constructor(
    private readonly services: Services,
    readonly transaction: Transaction,
    private readonly timeoutMs: number,
  ) {
    this.roster = Roster.of(transaction);
    this.now = services.clock.now();
  }

  record(event: string, actor: string, data: object): void {
    this.transaction.append({ type: `agent.${event}`, actor, data });
  }

  require(id: string): Agent {
    const agent = this.roster.agents.get(id);
    if (agent) return agent;
    throw new UserError(
      "unknown_agent",
      `agent ${id} is not registered`,
      `Register it: plan-auditor agents register ${id}`,
    );
  }

  /** Counts a call as a sign of life. An agent that had expired is back, without its claims. */
  renew(id: string): Agent {
    const agent = this.require(id);
    if (this.isLive(agent)) this.roster.markSeen(agent, this.now);
    else this.revive(agent);
    return agent;
  }

  isLive(agent: Agent): boolean {
    if (agent.state !== "active") return false;
    if (agent.process && !isAlive(agent.process)) this.expire(agent, "dead");
    else if (this.services.clock.silenceMs(agent.seen, this.now) > this.timeoutMs) this.expire(agent, "stale");
    return agent.state === "active";
  }

  /** Expires every agent that is due, and forgets those that left long ago. */
  sweep(): void {
    for (const agent of this.roster.agents.values()) {
      if (!this.isLive(agent) && this.now.wallMs - agent.seen.wallMs > FORGET_AFTER_MS) this.roster.forget(agent);
    }
  }

  /** Ends claims against their owner's will. The owner hears of it at its next call. */
  takeAway(owner: Agent, claims: HeldClaim[]): void {
    for (const claim of claims) this.roster.revoke(claim);
    owner.lost = [...owner.lost, ...claims.map(({ path }) => path)].slice(0, LIMITS.claimPaths);
    this.roster.save(owner);
  }

  /** What the agent has lost since it was last told. */
  reportLost(agent: Agent): string[] {
    const { lost } = agent;
    if (lost.length > 0) this.roster.save(Object.assign(agent, { lost: [] }));
    return lost;
  }

  private revive(agent: Agent): void {
    if (agent.process && !isAlive(agent.process)) {
      const hint = `Register it again: plan-auditor agents register ${agent.id}`;
      throw new UserError("unknown_agent", `process ${agent.process.pid} of agent ${agent.id} has ended`, hint);
    }
    this.roster.save(Object.assign(agent, { state: "active", seen: this.now }));
    this.record("returned", `agent:${agent.id}`, { agent: agent.id });
  }

  private expire(agent: Agent, state: "stale" | "dead"): void {
    const claims = this.roster.claimsOf(agent.id);
    agent.state = state;
    this.takeAway(agent, claims);
    this.record("expired", "supervisor", { ...aboutPaths(agent.id, claims), state });
  }
}

/** Records stay small, because every reader of the ledger authenticates the newest of them. */
export function aboutPaths(agent: string, claims: { path: string }[]): object {
  return { agent, paths: capped(claims).map(({ path }) => path), path_count: claims.length };
}
