// What the clients were told, and what the ledger must therefore hold. Each check returns the violations that it found.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { editDatabase, stateFile } from "../../support/proving";

export class Journal {
  readonly entries = [];
  private offset = 0;

  constructor(readonly path) {}

  catchUp() {
    const bytes = readFileSync(this.path);
    const end = bytes.lastIndexOf("\n") + 1;
    // A kill may cut a line at a page's end, and the next line then follows it.
    for (const [line] of bytes.toString("utf8", this.offset, end).matchAll(/\{"event":(?!.*\{"event":).*/g))
      this.entries.push(JSON.parse(line));
    this.offset = end;
    return this;
  }

  answers(method) {
    return this.entries.filter((entry) => entry.event === "answered" && entry.method === method);
  }
}

/** Read from the files, so that the product does not vouch for itself. */
export function allRecords(project) {
  const archive = stateFile(project, "archive");
  const archived = (existsSync(archive) ? readdirSync(archive) : [])
    .filter((name) => name.endsWith(".log.gz"))
    .flatMap((name) => String(gunzipSync(readFileSync(join(archive, name)))).match(/\{.*/g));
  const recent = editDatabase(stateFile(project, "ledger.db"), (db) =>
    db.prepare("SELECT body FROM records").pluck().all(),
  );
  const bySeq = new Map([...archived, ...recent].map((body) => JSON.parse(body)).map((record) => [record.seq, record]));
  return [...bySeq.values()].sort((a, b) => a.seq - b.seq);
}

/** Heartbeats are not recorded, so they are compared with the agents that were listed after `answers` came. */
export function lostHeartbeats(answers, agents) {
  const latest = new Map(answers.map(({ agent, params }) => [agent, Number(params.action)]));
  return agents.filter(({ agent_id, current_action }) => Number(current_action) < (latest.get(agent_id) ?? 0));
}

export function lostWrites(journal, records) {
  const ofType = (type) => records.filter((record) => record.type === type).map(({ data }) => data);
  const [claimed, released] = ["claimed", "released"].map(
    (verb) => new Set(ofType(`agent.${verb}`).flatMap(({ paths }) => paths)),
  );
  const [sealed, passed, failed] = ["plan.sealed", "audit.passed", "audit.failed"].map(
    (type) => new Set(ofType(type).map(({ plan_id }) => plan_id)),
  );
  const held = new Map();
  return journal.entries.filter(({ event, agent, method, params, granted, plan_id, outcome }) => {
    if (event !== "answered") return false;
    if (method === "plan.verify") return !sealed.has(plan_id);
    if (method === "audit") return !(outcome === "PASS" ? passed : failed).has(plan_id);
    if (method === "agents.release") return held.has(agent) && !released.has(held.get(agent));
    if (method !== "agents.claim") return false;
    if (granted) held.set(agent, params.paths[0]);
    return granted !== claimed.has(params.paths[0]);
  });
}

/** By the journal alone: an agent holds its files from the grant until it asks to release them. */
export function grantedTwice(journal) {
  const owners = new Map();
  return journal.entries.filter(({ event, agent, method, params, granted }) => {
    if (event === "called" && method === "agents.release")
      for (const [path, owner] of owners) if (owner === agent) owners.delete(path);
    if (!granted) return false;
    const isTaken = params.paths.some((path) => (owners.get(path) ?? agent) !== agent);
    for (const path of params.paths) owners.set(path, agent);
    return isTaken;
  });
}

/** Who holds each file once the records have been replayed, and the records that gave one a second owner. */
export function replayClaims(records) {
  const owners = new Map();
  const doubles = records.filter(({ type, data: { agent, paths } }) => {
    if (type === "agent.released") for (const [path, owner] of owners) if (owner === agent) owners.delete(path);
    if (type !== "agent.claimed") return false;
    const isTaken = paths.some((path) => owners.has(path));
    for (const path of paths) owners.set(path, agent);
    return isTaken;
  });
  return { held: [...owners].map(([path, agent]) => `${agent} ${path}`).sort(), doubles };
}
