import type { ProcessId } from "../../shared/processes";
import type { Claim } from "../claims/claim";
import { ClaimIndex } from "../claims/claim-index";
import type { Database } from "../ledger/database";
import type { Transaction } from "../ledger/ledger";
import type { Moment } from "./clock";

/** A busy agent's row is rewritten this often at most, since each write waits for the disk. */
const SAVE_SEEN_MS = 250;

/** A row of the agents table. */
export interface Agent {
  id: string;
  state: "active" | "stale" | "dead" | "released";
  task_id: string;
  plan_id: string;
  process: ProcessId | null;
  action: string;
  seen: Moment;
  progressMs: number;
  /** Claims that ended against its will, of which it has not been told. */
  lost: string[];
}

export interface HeldClaim extends Claim {
  id: number;
  agent: string;
}

const rosters = new WeakMap<object, Roster>();

/** The agents and their claims, in memory for as long as no other process writes. Every change goes to the tables. */
export class Roster {
  readonly agents = new Map<string, Agent>();
  readonly index = new ClaimIndex<HeldClaim>();
  private readonly claims = new Map<string, Map<string, HeldClaim>>();
  private readonly savedAtMs = new WeakMap<Agent, number>();
  private lastClaimId = 0;

  static of({ db, epoch }: Transaction): Roster {
    const roster = rosters.get(epoch) ?? new Roster(db);
    rosters.set(epoch, roster);
    return roster;
  }

  private constructor(private readonly db: Database) {
    for (const { id, details } of db.all<{ id: string; details: string }>("SELECT id, details FROM agents")) {
      this.agents.set(id, JSON.parse(details));
    }
    for (const claim of db.all<HeldClaim>("SELECT id, agent, kind, path, key FROM claims ORDER BY id"))
      this.remember(claim);
  }

  save(agent: Agent): void {
    this.agents.set(agent.id, agent);
    this.savedAtMs.set(agent, agent.seen.awakeMs);
    this.db.run("INSERT OR REPLACE INTO agents VALUES (?, ?)", agent.id, JSON.stringify(agent));
  }

  markSeen(agent: Agent, now: Moment): void {
    agent.seen = now;
    if (now.awakeMs - (this.savedAtMs.get(agent) ?? Number.NEGATIVE_INFINITY) >= SAVE_SEEN_MS) this.save(agent);
  }

  forget({ id }: Agent): void {
    this.agents.delete(id);
    this.claims.delete(id);
    this.db.run("DELETE FROM agents WHERE id = ?", id);
  }

  claimsOf(agent: string): HeldClaim[] {
    return [...(this.claims.get(agent)?.values() ?? [])];
  }

  /** Returns false if the agent holds that claim already. */
  grant(agent: string, { kind, path, key }: Claim): boolean {
    const held = this.claims.get(agent)?.get(key);
    // A path that was claimed before it existed may have turned out to be a folder.
    if (held && !(held.kind === "file" && kind === "folder")) return false;
    if (held) this.revoke(held);
    const id = this.lastClaimId + 1;
    this.db.run("INSERT INTO claims VALUES (?, ?, ?, ?, ?)", id, agent, kind, path, key);
    this.remember({ id, agent, kind, path, key });
    return true;
  }

  revoke(claim: HeldClaim): void {
    this.db.run("DELETE FROM claims WHERE id = ?", claim.id);
    this.claims.get(claim.agent)?.delete(claim.key);
    this.index.delete(claim);
  }

  private remember(claim: HeldClaim): void {
    const held = this.claims.get(claim.agent) ?? new Map<string, HeldClaim>();
    this.claims.set(claim.agent, held.set(claim.key, claim));
    this.index.add(claim);
    this.lastClaimId = claim.id;
  }
}
