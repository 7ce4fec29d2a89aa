import { statSync } from "node:fs";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { codeOf, messageOf, UserError } from "../../../shared/errors";
import { stateUnavailable } from "../../../shared/location/state-dir";
import { openSqlite } from "../../base/support/sqlite";
import { createDamageError } from "./damage";
import { MIGRATIONS } from "./migrations";

const BUSY_TIMEOUT_MS = 10_000;

/** One connection to the ledger's database, at the current schema version. */
export class Database {
  private readonly sqlite: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();
  private readonly inode: number;
  private isReadOnly = false;

  constructor(
    private readonly path: string,
    lockWaitMs: number = BUSY_TIMEOUT_MS,
  ) {
    this.sqlite = openSqlite(path, lockWaitMs);
    try {
      this.inode = statSync(path).ino;
      const version = this.readSchemaVersion();
      this.enableWal();
      this.sqlite.pragma("synchronous = FULL");
      // On macOS a plain fsync leaves the data in the drive's cache. Elsewhere this does nothing.
      this.sqlite.pragma("fullfsync = ON");
      // A short log is soon written over again, which syncs faster than a file that grows.
      this.sqlite.pragma("wal_autocheckpoint = 200");
      // A long reader lets the log grow, and this gives the space back.
      this.sqlite.pragma("journal_size_limit = 4000000");
      if (version < MIGRATIONS.length) this.withWriteLock(() => this.migrate());
    } catch (error) {
      this.sqlite.close();
      throw error;
    }
  }

  run(sql: string, ...values: unknown[]): void {
    this.prepare(sql).run(...values);
  }

  get<T>(sql: string, ...values: unknown[]): T | undefined {
    return this.prepare(sql).get(...values) as T | undefined;
  }

  all<T>(sql: string, ...values: unknown[]): T[] {
    return this.prepare(sql).all(...values) as T[];
  }

  iterate<T>(sql: string, ...values: unknown[]): Iterable<T> {
    return this.prepare(sql).iterate(...values) as Iterable<T>;
  }

  /** Runs `action` in a transaction that holds the write lock. */
  withWriteLock<T>(action: () => T): T {
    return this.runTransaction("BEGIN IMMEDIATE", action);
  }

  /** Runs `action` against one consistent view. */
  withConsistentView<T>(action: () => T): T {
    return this.runTransaction("BEGIN", action);
  }

  /** Runs `action` against one consistent view, and throws if it writes. A write would take the lock unnoticed. */
  withReadOnlyView<T>(action: () => T): T {
    this.isReadOnly = true;
    try {
      return this.withConsistentView(action);
    } finally {
      this.isReadOnly = false;
    }
  }

  /** Runs `action` inside the current transaction, and undoes its writes alone if it throws. */
  withSavepoint<T>(action: () => T): T {
    this.run("SAVEPOINT work");
    // A full disk ends the whole transaction, and the savepoint with it.
    try {
      return action();
    } catch (error) {
      if (this.sqlite.inTransaction) this.run("ROLLBACK TO work");
      throw error;
    } finally {
      if (this.sqlite.inTransaction) this.run("RELEASE work");
    }
  }

  /** Returns a number that changes whenever another connection commits. */
  readDataVersion(): number {
    return this.get<{ data_version: number }>("PRAGMA data_version")?.data_version ?? 0;
  }

  /** Makes the next read come from the file, which may have been edited behind SQLite's back. */
  dropPageCache(): void {
    this.sqlite.pragma("shrink_memory");
  }

  wasReplaced(): boolean {
    return statSync(this.path, { throwIfNoEntry: false })?.ino !== this.inode;
  }

  close(): void {
    this.sqlite.close();
  }

  /** Returns the schema's version. Throws if it is newer than this release can read. */
  readSchemaVersion(): number {
    const version = this.sqlite.pragma("user_version", { simple: true }) as number;
    if (version <= MIGRATIONS.length) return version;
    throw new UserError(
      "ledger_too_new",
      `the ledger ${this.path} has format ${version}, and this plan-auditor reads up to ${MIGRATIONS.length}`,
      "Upgrade plan-auditor. The ledger was left untouched.",
    );
  }

  private runTransaction<T>(begin: string, action: () => T): T {
    this.run(begin);
    try {
      const result = action();
      this.run("COMMIT");
      return result;
    } catch (error) {
      if (this.sqlite.inTransaction) this.run("ROLLBACK");
      throw error;
    }
  }

  private prepare(sql: string): Sqlite.Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.sqlite.prepare(sql);
      // SQL overlooks a flipped bit that changes the case of a column's name, but rows would have that name as a key.
      const renamed = statement.reader && statement.columns().find(({ column }) => /[A-Z]/.test(column ?? ""));
      if (renamed) throw createDamageError(`the database ${this.path} is damaged: a column is named ${renamed.column}`);
      this.statements.set(sql, statement);
    }
    if (this.isReadOnly && !statement.readonly) throw new Error(`a reader tried to write: ${sql}`);
    return statement;
  }

  /**
   * Turns on write-ahead logging, and retries while the database is busy. SQLite does not apply its busy timeout when
   * two first users switch the journal mode together.
   */
  private enableWal(): void {
    for (const deadline = performance.now() + BUSY_TIMEOUT_MS; ; ) {
      try {
        this.sqlite.pragma("journal_mode = WAL");
        return;
      } catch (error) {
        if (codeOf(error) !== "SQLITE_BUSY" || performance.now() > deadline) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      }
    }
  }

  private migrate(): void {
    for (const migration of MIGRATIONS.slice(this.readSchemaVersion())) this.sqlite.exec(migration);
    this.sqlite.pragma(`user_version = ${MIGRATIONS.length}`);
  }
}

/** Runs `query` against one consistent view, on a connection of its own. */
export function withDatabase<T>(path: string, query: (db: Database) => T): T {
  let db: Database | undefined;
  try {
    db = new Database(path);
    db.run("BEGIN");
    return query(db);
  } catch (error) {
    throw explainStorageError(error, path);
  } finally {
    db?.close();
  }
}

/** Converts a storage error into `ledger_damaged` or `state_unavailable`. Returns other errors unchanged. */
export function explainStorageError(error: unknown, databasePath: string): unknown {
  const code = codeOf(error);
  const lostItsShape =
    code === "SQLITE_ERROR" && /no such|has no column|already exists|file format|malformed JSON/.test(messageOf(error));
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code) || lostItsShape) {
    return createDamageError(`the database ${databasePath} is damaged: ${messageOf(error)}`);
  }
  if (/^(SQLITE_(FULL|IOERR|READONLY|CANTOPEN|BUSY|PERM)|(ENOSPC|EDQUOT|EROFS|EACCES|EPERM|EIO)$)/.test(code)) {
    return stateUnavailable(dirname(databasePath), error);
  }
  return error;
}
