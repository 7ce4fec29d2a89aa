import { renameSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { ignoring } from "../../shared/errors";
import { createProject, eventually, planOf, processesOf, SETTINGS } from "../support/fixtures";
import { CLI } from "../support/project.mjs";
import { PASSING, prove } from "../support/proving";
import { allRecords, grantedTwice, Journal, lostHeartbeats, lostWrites, replayClaims } from "./kills/model";
import { seededRandom } from "./random.mjs";
import { SEED, scaled } from "./scale";

const KILLS = Number(process.env.STRESS_KILLS ?? scaled({ short: 8, full: 1000 }));
const PROCESSES = 4;
const CLIENTS_EACH = 8;
const CONTENDED = Array.from({ length: 64 }, (_, index) => `shared/${index}`);
const USUAL_ROTATE_BYTES = 2_000_000;
/** A trap that is not reached by then gives way to a plain kill. */
const TRAP_WAIT_MS = 1500;
const NODE = [process.execPath, "--require", join(import.meta.dirname, "kills", "traps.cjs")];

/**
 * Every twenty kills are these, in a random order. "served" is two: clients that a daemon is serving, then that daemon.
 * Starting a daemon and waiting for an archive or a spawn are what takes time.
 */
const ROUND = [
  ["daemon", "any", 1],
  ["daemon", "served", 3],
  ["daemon", "start", 1],
  ["daemon", "head", 2],
  ["client", "any", 6],
  ["client", "head", 2],
  ["either", "archive", 1],
  ["either", "spawn", 1],
].flatMap(([victim, moment, times]) => Array(times).fill([victim, moment]));

function setRotation(project, rotate_bytes) {
  project.write({ "../settings": { rotate_bytes, owner_timeout_sec: 86_400 } });
  renameSync(project.path("../settings"), project.path(SETTINGS));
}

class Arena {
  readonly kills = [];
  readonly journal;
  private readonly random = seededRandom(SEED);
  private readonly groups;
  private lives = 0;
  private startMs = 500;

  constructor(
    private readonly project,
    agents,
  ) {
    this.journal = new Journal(join(project.base, "journal"));
    writeFileSync(this.journal.path, "");
    this.groups = Array.from({ length: PROCESSES }, (_, index) =>
      this.startClients(agents.slice(index * CLIENTS_EACH, (index + 1) * CLIENTS_EACH)),
    );
  }

  *schedule() {
    for (let left = []; this.kills.length < KILLS; ) {
      if (left.length === 0) left = [...ROUND];
      yield left.splice(this.random.below(left.length), 1)[0];
    }
  }

  async strike([victim, moment]) {
    const isDaemon = victim === "either" ? this.random.below(2) === 0 : victim === "daemon";
    const hit = await (isDaemon ? this.killDaemon(moment) : this.killClients(moment));
    this.kills.push(`${isDaemon ? "daemon" : "client"} ${hit}`);
  }

  async end() {
    for (const { child } of this.groups) child.kill("SIGKILL");
    await Promise.all(this.groups.map(({ done }) => done));
    this.journal.catchUp();
  }

  private startClients(agents) {
    const job = { agents, life: ++this.lives, seed: SEED, journal: this.journal.path, contended: CONTENDED };
    const program = [...NODE, join(import.meta.dirname, "kills", "clients.mjs")];
    return { agents, ...this.project.spawn([JSON.stringify(job)], { program }) };
  }

  private async killDaemon(moment) {
    const startedAt = performance.now();
    const daemon = this.project.spawn("supervisor start --foreground", { program: [...NODE, CLI] });
    if (moment === "start") {
      await delay((this.startMs * this.random.below(100)) / 100);
      const hit = daemon.output.stdout ? "any" : "start";
      await this.kill(daemon);
      return hit;
    }
    await daemon.printed(/"running": true/);
    this.startMs = performance.now() - startedAt;
    if (moment === "served") {
      await this.killClients("any");
      this.kills.push("client served");
    }
    const trapped = await this.spring("daemon", moment, [daemon]);
    await this.kill(daemon);
    return trapped ? moment : "any";
  }

  /** With no daemon running, these processes are writing the ledger themselves. */
  private async killClients(moment) {
    const isAtWork = ({ child }) =>
      this.journal.entries.findLast(({ event, pid }) => event === "answered" && pid === child.pid);
    await eventually(() => this.journal.catchUp() && this.groups.some(isAtWork)).toBe(true);
    const trapped = await this.spring("client", moment, this.groups);
    const working = this.groups.filter(isAtWork);
    const victim = trapped ?? working[this.random.below(working.length)];
    await this.kill(victim);
    this.groups[this.groups.indexOf(victim)] = this.startClients(victim.agents);
    return trapped ? moment : "any";
  }

  /** Waits for the moment, and gives the process that has killed itself at it, if one has. */
  private async spring(role, moment, processes) {
    if (moment === "any" || moment === "served") return delay(this.random.below(200));
    const side = moment === "spawn" || this.random.below(2) === 0 ? "after" : "before";
    const trap = join(this.project.env.HOME, `${role} ${side} ${moment}`);
    const first = Promise.race(processes.map((one) => one.done.then(() => one)));
    writeFileSync(trap, "");
    if (moment === "archive") setRotation(this.project, 1024);
    await Promise.race([first, delay(TRAP_WAIT_MS)]);
    if (moment === "archive") setRotation(this.project, USUAL_ROTATE_BYTES);
    const isUnsprung = ignoring(["ENOENT"], () => unlinkSync(trap) ?? true);
    return isUnsprung ? undefined : first;
  }

  private async kill({ child, done }) {
    child.kill("SIGKILL");
    expect(await done).toMatchObject({ signal: "SIGKILL", stderr: "" });
  }
}

function tally(names) {
  const counted = (name) => `${names.filter((other) => other === name).length} ${name}`;
  return `${names.length} (${[...new Set(names)].sort().map(counted).join(", ")})`;
}

/** A client retires its last plan without knowing whether it has one. Any word of damage would be a false alarm. */
function isExpected({ code, method }) {
  return code === "daemon_lost" || (method === "plan.retire" && ["not_found", "no_plan", "not_sealed"].includes(code));
}

test(`${KILLS} kills under 32 clients lose nothing`, { timeout: 120_000 + KILLS * 10_000 }, async () => {
  const project = await createProject({
    ".plan-auditor/plans/proven.json": planOf(PASSING),
    ...Object.fromEntries(CONTENDED.map((path) => [path, path])),
  });
  setRotation(project, USUAL_ROTATE_BYTES);
  const client = await prove(project);
  const agents = Array.from({ length: PROCESSES * CLIENTS_EACH }, (_, index) => `agent-${index}`);
  for (const agent of agents) await client.call("agents.register", { agent });

  const arena = new Arena(project, agents);
  const { journal } = arena;
  for (const kill of arena.schedule()) {
    await arena.strike(kill);
    const heartbeats = journal.catchUp().answers("agents.heartbeat");
    const listed = await client.call("agents.list", {});
    expect(listed.conflicts).toEqual([]);
    expect(lostHeartbeats(heartbeats, listed.agents)).toEqual([]);
  }
  await arena.end();
  const acknowledged = journal.entries.flatMap(({ event, method }) => (event === "answered" ? method : []));
  console.log(`seed ${SEED}; kills: ${tally(arena.kills)}; acknowledged: ${tally(acknowledged)}`);
  // A trap that the product no longer reaches would test nothing. The short form has too few kills to tell.
  for (const [, moment] of scaled({ short: [], full: ROUND })) expect(arena.kills.join()).toContain(moment);

  await eventually(() => processesOf(project)).toEqual([]);
  expect(journal.entries.filter((entry) => entry.event === "failed" && !isExpected(entry))).toEqual([]);
  expect(journal.answers("audit").filter(({ exit, outcome }) => outcome !== ["PASS", "FAIL"][exit])).toEqual([]);
  expect(grantedTwice(journal)).toEqual([]);

  const records = allRecords(project);
  const { held, doubles } = replayClaims(records);
  const listed = (await client.call("agents.list", {})).agents;
  const owned = listed.flatMap(({ agent_id, owned_files }) => owned_files.map((path) => `${agent_id} ${path}`));
  expect(lostWrites(journal, records)).toEqual([]);
  expect(doubles).toEqual([]);
  expect(owned.sort()).toEqual(held);
  expect(await client.call("evidence.verify", {})).toMatchObject({ valid: true });
  expect((await client.call("doctor", {})).assessment.plans.proven.outcome).toBe("PASS");
});
