import { ChainWalker } from "./chain";
import { createDamageError } from "./damage";
import type { Database } from "./database";
import type { Head } from "./head";
import {
  type ChainEnd,
  EMPTY_CHAIN,
  hashRow,
  type LedgerRecord,
  parseLine,
  parseRow,
  type Row,
  readClaimedPredecessor,
} from "./record";

/** Every read checks this many of the newest records, at a cost that does not grow with the ledger. */
const RECENT_RECORDS = 1000;

declare const factData: unique symbol;
/** The name of a fact, which also carries the type of its record's data. */
export type Fact<Data> = string & { readonly [factData]?: Data };

export const ARCHIVE_FACT: Fact<{ first: number; last: number }> = "archive";
/** The end of the records that the retention rule has removed, from which the rest of the chain is verified. */
export const DROPPED_FACT: Fact<ChainEnd> = "dropped";

/** What the ledger vouches for: the end of its chain, and the record behind each current fact. */
export class LedgerState {
  constructor(
    public end: ChainEnd = EMPTY_CHAIN,
    public keySince: number = 1,
    private readonly records: Map<string, LedgerRecord> = new Map(),
  ) {}

  get<Data>(fact: Fact<Data>): LedgerRecord<Data> | undefined {
    return this.records.get(fact) as LedgerRecord<Data> | undefined;
  }

  /** Returns the records of every fact whose name starts with `prefix`. */
  listByPrefix<Data>(prefix: Fact<Data>): LedgerRecord<Data>[] {
    const found: LedgerRecord<Data>[] = [];
    for (const name of this.records.keys())
      if (name.startsWith(prefix)) found.push(this.get(name) as LedgerRecord<Data>);
    return found;
  }

  /** The last record that has moved to the archive. */
  get archivedThrough(): number {
    return this.get(ARCHIVE_FACT)?.data.last ?? 0;
  }

  get dropped(): ChainEnd {
    return this.get(DROPPED_FACT)?.data ?? EMPTY_CHAIN;
  }

  apply(record: LedgerRecord): void {
    this.end = { count: record.seq, hash: record.hash };
    applyToFacts(this.records, record, record);
  }

  copy(): LedgerState {
    return new LedgerState(this.end, this.keySince, new Map(this.records));
  }

  toHead(): Head {
    const facts: Head["facts"] = {};
    for (const [name, { seq, hash }] of this.records) facts[name] = [seq, hash];
    return { ...this.end, key_since: this.keySince, facts };
  }
}

function applyToFacts<Value>(facts: Map<string, Value>, record: LedgerRecord, value: Value): void {
  for (const prefix of record.clears ?? []) {
    for (const name of facts.keys()) if (name.startsWith(prefix)) facts.delete(name);
  }
  if (record.sets !== undefined) facts.set(record.sets, value);
}

/** Authenticates the newest records and every fact against the head. Call it inside a transaction. */
export function readState(db: Database, head: Head, key: Uint8Array): LedgerState {
  const oldest = Math.max(1, head.count - RECENT_RECORDS + 1);
  const rows = db.all<Row>("SELECT seq, body, mac FROM records WHERE seq >= ? ORDER BY seq", oldest);
  const start = rows[0] ? readClaimedPredecessor(rows[0]) : EMPTY_CHAIN;
  const pinned = new Map(Object.entries(head.facts));
  const walker = new ChainWalker(start, head, key, (line, seq) => {
    if (seq <= head.count) return;
    const record = parseLine(line);
    applyToFacts(pinned, record, [seq, record.hash]);
  });
  walker.acceptLastRows(rows);

  const facts = new Map([...pinned].map(([name, [seq, hash]]) => [name, readPinned(db, name, seq, hash)]));
  const state = new LedgerState(walker.end, head.key_since, facts);
  const expectedFirst = Math.max(oldest, state.archivedThrough + 1);
  if (start.count >= expectedFirst) throw createDamageError(`record ${expectedFirst} is missing from the ledger`);
  return state;
}

function readPinned(db: Database, name: string, seq: number, hash: string): LedgerRecord {
  const row =
    db.get<Row>("SELECT seq, body, mac FROM records WHERE seq = ?", seq) ??
    db.get<Row>("SELECT seq, body, mac FROM retained WHERE seq = ?", seq);
  if (!row) throw createDamageError(`record ${seq} (${name}) is missing from the ledger`);
  if (hashRow(row) !== hash) throw createDamageError(`record ${seq} (${name}) of the ledger was altered`);
  return parseRow(row);
}
