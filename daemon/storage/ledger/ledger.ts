import { hasCode, messageOf, UserError } from "../../../shared/errors";
import type { Key } from "../../../shared/key";
import { ensureStateDir, stateUnavailable } from "../../../shared/location/state-dir";
import { type StateFiles, stateFiles, type Workspace } from "../../../shared/location/workspace";
import { fileStamp } from "../../base/support/files";
import { readAttachment, storeAttachment } from "./attachments";
import { assertNoKnownDamage, createDamageError, rememberDamage } from "./damage";
import { Database, explainStorageError } from "./database";
import { generateKey, readGeneratedKey } from "./generated-key";
import { readHead, writeHead } from "./head";
import { createRecord, type Entry, type LedgerRecord, parseRow } from "./record";
import { LedgerState, readState } from "./state";

/** How far the signed head may trail records that hold no fact. */
const MAX_HEAD_LAG = 10_000;
const MAX_GATHERING_TURNS = 4;
const MAX_READ_TRIES = 3;
/** Damage that bypasses SQLite shows only in a fresh read. One is reused for a second, or this many times its length. */
const MIN_REUSE_MS = 1000;
const REUSE_FACTOR = 200;

/** The ledger under its write lock. */
export interface LedgerWriter {
  readonly db: Database;
  readonly state: LedgerState;
  /** Signs the rows of tables that are authenticated apart from the chain. */
  readonly key: Uint8Array;
  /** The same object until somebody else writes or a write is undone, so that it can key a cache of the tables. */
  readonly epoch: object;
  append(entry: Entry): LedgerRecord;
}

export interface WriteOptions {
  /** What `work` wrote before it threw a UserError stays. That spares a savepoint, which slows claims by a seventh. */
  keepsRefused?: boolean;
}

/** What a handler may do with a ledger. Signing its head, changing its key and closing it need the `Ledger` itself. */
export interface LedgerAccess {
  readonly workspace: Workspace;
  readonly files: StateFiles;
  /** Returns the key in use. There is none before the first write. */
  key(): Key | undefined;
  /** Reads and authenticates the state afresh. Throws if the ledger is damaged. */
  state(): LedgerState;
  /** Reads the tables that are not authenticated. */
  read<T>(query: (db: Database) => T): T;
  /** Returns the content stored with a record. Throws if it was altered. */
  attachment(record: LedgerRecord): string;
  write<T>(work: (writer: LedgerWriter) => T, options?: WriteOptions): Promise<T>;
  append(entry: Entry): Promise<LedgerRecord>;
  /** Records damage that the caller has found, until the operator resets the ledger. */
  markDamaged(problem: string): void;
}

export interface LedgerOptions {
  /** How long to wait for the write lock, if not the usual time. */
  lockWaitMs?: number | undefined;
  /** Runs in the record's own commit, while the writer's state is still without it. */
  onAppend?(record: LedgerRecord, writer: LedgerWriter): void;
  onCommit?(record: LedgerRecord): void;
  /** Runs each time that the database is opened. */
  onOpen?: (() => void) | undefined;
}

interface Job extends WriteOptions {
  work(writer: LedgerWriter): unknown;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** What this process last established under the lock, and how to tell that it still holds. */
interface Tip {
  state: LedgerState;
  key: Key;
  dataVersion: number;
  headStamp: string;
  signedCount: number;
}

export class Ledger implements LedgerAccess {
  readonly files: StateFiles;
  private db: Database | undefined;
  private tip: Tip | undefined;
  private queue: Job[] = [];
  private isAbandoned = false;
  private reusers = 0;
  private reusableUntilMs = 0;

  constructor(
    readonly workspace: Workspace,
    private readonly externalKey: Key | undefined,
    private readonly options: LedgerOptions = {},
  ) {
    this.files = stateFiles(workspace);
  }

  key(): Key | undefined {
    return this.externalKey ?? readGeneratedKey(this.workspace);
  }

  state(): LedgerState {
    return this.explainFailures(() => {
      const db = this.open();
      const startedAtMs = performance.now();
      const mayReuse = this.reusers > 0 && startedAtMs < this.reusableUntilMs;
      const tip = mayReuse ? this.findCurrentTip(db) : undefined;
      if (tip) return tip.state.copy();
      db.dropPageCache();
      try {
        const state = db.withConsistentView(() => this.authenticate(db));
        this.reusableUntilMs = startedAtMs + Math.max(MIN_REUSE_MS, REUSE_FACTOR * (performance.now() - startedAtMs));
        return state;
      } catch (error) {
        if (!hasCode(error, "ledger_damaged", "key_mismatch")) throw error;
        // A writer may have moved on between our reads of the head and the database. Only the lock rules that out.
        return db.withWriteLock(() => this.authenticate(db));
      }
    });
  }

  /** While `work` runs, `state` goes by what this process last wrote, as writes do, until somebody else writes. */
  async reuseStateDuring<T>(work: () => Promise<T>): Promise<T> {
    // Its first read is a fresh one.
    if (this.reusers++ === 0) this.reusableUntilMs = 0;
    try {
      return await work();
    } finally {
      this.reusers--;
    }
  }

  read<T>(query: (db: Database) => T): T {
    return this.explainFailures(() => query(this.open()));
  }

  attachment({ seq, attachment }: LedgerRecord): string {
    return this.read((db) => readAttachment(db, attachment, seq));
  }

  /**
   * Runs `work` under the write lock, and resolves once it is on disk. Work that arrives together
   * shares a commit. A UserError fails only its own work, and undoes what that work wrote to the ledger.
   */
  write<T>(work: (writer: LedgerWriter) => T, { keepsRefused }: WriteOptions = {}): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.queue.push({ work, keepsRefused, resolve, reject }) === 1) this.flushWhenQuiet(0, 0);
    });
  }

  append(entry: Entry): Promise<LedgerRecord> {
    return this.write((writer) => writer.append(entry));
  }

  /** Brings the signed head up to the end of the chain, if this process has left it behind. */
  catchUpHead(): void {
    if (this.tip && this.tip.signedCount < this.tip.state.end.count) this.signHead();
  }

  /** Signs the head with another key. Every later record must be signed with that key too. */
  handOverTo(key: Key): void {
    this.runUnderLock(({ state }) =>
      writeHead(this.files.head, { ...state.toHead(), key_since: state.end.count + 1 }, key),
    );
    this.tip = undefined;
  }

  markDamaged(problem: string): void {
    this.tip = undefined;
    rememberDamage(this.files, problem);
  }

  /** Commits what is queued and lets go of the database. A later call opens it again. */
  close(): void {
    this.flush();
    this.disconnect();
  }

  /** Refuses all further use, so that a state folder that was deleted is not made again. */
  abandon(): void {
    this.isAbandoned = true;
  }

  /**
   * Commits once no more work arrives. It waits because replies to the last commit bring new requests a moment apart.
   */
  private flushWhenQuiet(queued: number, turns: number): void {
    setImmediate(() => {
      if (this.queue.length > queued && turns < MAX_GATHERING_TURNS) this.flushWhenQuiet(this.queue.length, turns + 1);
      else this.flush();
    });
  }

  private flush(): void {
    const jobs = this.queue;
    if (jobs.length === 0) return;
    this.queue = [];
    const appended: LedgerRecord[] = [];
    try {
      const replies = this.runUnderLock((tip, db) => this.runJobs(jobs, tip, db, appended));
      const lag = this.tip ? this.tip.state.end.count - this.tip.signedCount : 0;
      if (lag > MAX_HEAD_LAG || appended.some((record) => record.sets ?? record.clears)) this.signHead();
      for (const reply of replies) reply();
    } catch (error) {
      for (const job of jobs) job.reject(error);
      return;
    }
    for (const record of appended) this.options.onCommit?.(record);
  }

  /** Runs each job in a savepoint, and returns the replies to send once the commit has succeeded. */
  private runJobs(jobs: Job[], first: Tip, db: Database, appended: LedgerRecord[]): (() => void)[] {
    let tip = first;
    return jobs.map((job) => {
      const earlier = appended.length;
      try {
        const work = (): unknown => job.work(createWriter(tip, db, appended, this.options));
        const value = job.keepsRefused ? work() : db.withSavepoint(work);
        return () => job.resolve(value);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        if (job.keepsRefused) return () => job.reject(error);
        // Memory must forget what the database has undone. A new tip is a new epoch, which ends the tables' caches.
        const undone = appended.splice(earlier);
        tip = { ...tip, state: undone.length > 0 ? this.authenticate(db) : tip.state };
        // A job that found damage has dropped the tip, and it must stay dropped.
        this.tip &&= tip;
        return () => job.reject(error);
      }
    });
  }

  /** Signs the head in a second transaction. Were it written before the commit, a crash would leave it leading. */
  private signHead(): void {
    this.runUnderLock((tip) => {
      writeHead(this.files.head, tip.state.toHead(), tip.key);
      tip.headStamp = fileStamp(this.files.head);
      tip.signedCount = tip.state.end.count;
    });
  }

  private runUnderLock<T>(action: (tip: Tip, db: Database) => T): T {
    return this.explainFailures(() => {
      const db = this.open();
      return db.withWriteLock(() => action(this.loadTip(db), db));
    });
  }

  private findCurrentTip(db: Database): Tip | undefined {
    const { tip } = this;
    return tip?.dataVersion === db.readDataVersion() && tip.headStamp === fileStamp(this.files.head) ? tip : undefined;
  }

  private loadTip(db: Database): Tip {
    const current = this.findCurrentTip(db);
    if (current) return current;
    const dataVersion = db.readDataVersion();
    const state = this.authenticate(db);
    const key = this.key() ?? generateKey(this.workspace);
    if (state.end.count === 0) writeHead(this.files.head, state.toHead(), key);
    const signedCount = readHead(this.files.head, key)?.count ?? 0;
    this.tip = { state, key, dataVersion, signedCount, headStamp: fileStamp(this.files.head) };
    return this.tip;
  }

  /** Checks the database against the signed head, which is read first so that it cannot be the newer of the two. */
  private authenticate(db: Database): LedgerState {
    assertNoKnownDamage(this.files);
    const key = this.key();
    const head = readHead(this.files.head, key);
    db.readSchemaVersion();
    if (head && key) return readState(db, head, key.bytes);
    if (db.get("SELECT 1 FROM records LIMIT 1"))
      throw createDamageError(`the signed head ${this.files.head} is missing`);
    return new LedgerState();
  }

  private open(): Database {
    if (this.isAbandoned) throw stateUnavailable(this.workspace.stateDir, "it was deleted");
    if (this.db?.wasReplaced()) this.disconnect();
    if (!this.db) {
      ensureStateDir(this.workspace);
      this.db = new Database(this.files.ledger, this.options.lockWaitMs);
      this.options.onOpen?.();
    }
    return this.db;
  }

  private disconnect(): void {
    this.db?.close();
    this.db = undefined;
    this.tip = undefined;
  }

  /** Runs `action`, words its storage errors for the user, and records damage. */
  private explainFailures<T>(action: () => T): T {
    try {
      return action();
    } catch (cause) {
      this.tip = undefined;
      const error = explainStorageError(cause, this.files.ledger);
      if (hasCode(error, "ledger_damaged")) this.markDamaged(messageOf(error));
      throw error;
    }
  }
}

function createWriter(tip: Tip, db: Database, appended: LedgerRecord[], { onAppend }: LedgerOptions): LedgerWriter {
  const at = new Date().toISOString();
  const append = (entry: Entry): LedgerRecord => {
    const { row, record } = createRecord(entry, tip.state.end, tip.key.bytes, at);
    db.run("INSERT INTO records VALUES (?, ?, ?)", row.seq, row.body, row.mac);
    if (entry.attachment !== undefined) storeAttachment(db, record, entry.attachment);
    onAppend?.(record, writer);
    // A fact must be as a reader would parse it, and out of its writer's reach.
    tip.state.apply(entry.sets === undefined ? record : parseRow(row));
    appended.push(record);
    return record;
  };
  const writer = { db, state: tip.state, key: tip.key.bytes, epoch: tip, append };
  return writer;
}

/**
 * Runs `work`, which may not write, on facts and tables of the same moment. It takes no lock, unless records keep
 * arriving between the reading of the two.
 */
export async function readWithoutLock<T>(ledger: LedgerAccess, work: (reader: LedgerWriter) => T): Promise<T> {
  for (let tries = 0; tries < MAX_READ_TRIES; tries++) {
    const state = ledger.state();
    const key = ledger.key()?.bytes ?? Buffer.alloc(0);
    const reply = ledger.read((db) =>
      db.withReadOnlyView(() => {
        const { last } = db.get<{ last: number | null }>("SELECT max(seq) AS last FROM records") ?? {};
        if ((last ?? 0) !== state.end.count) return undefined;
        return deferRefusal(() => work({ db, state, key, epoch: state, append: refuseAppend }));
      }),
    );
    if (reply) return reply();
  }
  return ledger.write(work);
}

/** Runs `work` now. The function that it returns gives the result, or throws the UserError. */
function deferRefusal<T>(work: () => T): () => T {
  try {
    const value = work();
    return () => value;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return () => {
      throw error;
    };
  }
}

function refuseAppend({ type }: Entry): never {
  throw new Error(`a reader tried to append ${type}`);
}
