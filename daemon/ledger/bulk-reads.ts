// Reads that grow with the ledger. They run in a worker, each on a connection of its own.
import { readdirSync } from "node:fs";
import { hasCode, ignoring, messageOf } from "../../shared/errors";
import type { StateFiles } from "../../shared/location/workspace";
import type { EvidenceRecord } from "../../shared/protocol/results";
import { readAttachment } from "./attachments";
import { ChainWalker } from "./chain";
import { Database, explainStorageError } from "./database";
import type { Head } from "./head";
import { attachmentOf, EMPTY_CHAIN, isOfType, type Row, toEvidence } from "./record";
import { packSegment, readSegment } from "./segments";

const MAX_SEGMENT_BYTES = 8_000_000;

export interface ChainReport {
  archives: number;
  archivedRecords: number;
  activeRecords: number;
  damage?: { problem: string; seq: number; inArchive: boolean };
}

/** Verifies every record from the first on, through the archive and the database. */
export function verifyChain({ files, head, key }: { files: StateFiles; head: Head; key: Uint8Array }): ChainReport {
  const walker = new ChainWalker(EMPTY_CHAIN, head, key);
  const report: ChainReport = { archives: 0, archivedRecords: 0, activeRecords: 0 };
  const attachments = new Map<string, number>();
  const accept = (row: Row): void => {
    walker.accept(row);
    const hash = attachmentOf(row);
    if (hash) attachments.set(hash, row.seq);
  };
  let inArchive = false;
  try {
    withDatabase(files.ledger, (db) => {
      const firstActive = firstActiveSeq(db);
      inArchive = true;
      for (; walker.end.count + 1 < firstActive; report.archives++) {
        for (const row of readSegment(files.archive, walker.end.count + 1)) accept(row);
        report.archivedRecords = walker.end.count;
      }
      inArchive = false;
      for (const row of db.iterate<Row>("SELECT seq, body, mac FROM records ORDER BY seq")) {
        accept(row);
        report.activeRecords++;
      }
      walker.assertReachedHead();
      for (const [hash, seq] of attachments) readAttachment(db, hash, seq);
    });
  } catch (error) {
    if (!hasCode(error, "ledger_damaged")) throw error;
    report.damage = { problem: messageOf(error), seq: walker.end.count + 1, inArchive };
  }
  return report;
}

export interface RecordQuery {
  files: StateFiles;
  limit: number;
  type?: string | undefined;
  plan?: string | undefined;
}

/** The newest records that match, oldest first. */
export function findRecords({ files, limit, type, plan }: RecordQuery): EvidenceRecord[] {
  return withDatabase(files.ledger, (db) => {
    const found: EvidenceRecord[] = [];
    for (const { body } of newestFirst(db, files.archive)) {
      const record: EvidenceRecord & { data: { plan?: string } } = JSON.parse(body);
      if (type !== undefined && !isOfType(record.type, type)) continue;
      if (plan !== undefined && record.data.plan !== plan) continue;
      if (found.push(toEvidence(record)) === limit) break;
    }
    return found.reverse();
  });
}

function* newestFirst(db: Database, archiveDir: string): Iterable<Row> {
  const firstActive = firstActiveSeq(db);
  yield* db.iterate<Row>("SELECT seq, body, mac FROM records ORDER BY seq DESC");
  const names = ignoring(["ENOENT"], () => readdirSync(archiveDir)) ?? [];
  const firsts = names.filter((name) => name.endsWith(".log.gz")).map((name) => Number.parseInt(name, 10));
  for (const first of firsts.filter((seq) => seq < firstActive).sort((a, b) => b - a)) {
    yield* readSegment(archiveDir, first).reverse();
  }
}

export interface Segment {
  first: number;
  last: number;
  content: Uint8Array;
}

/** The oldest records, packed, if the database holds more than `rotateBytes`. The newest record always stays. */
export function packOldRecords({ ledger, rotateBytes }: { ledger: string; rotateBytes: number }): Segment | undefined {
  return withDatabase(ledger, (db) => {
    const sql = "SELECT total(octet_length(body) + 65) AS bytes, max(seq) AS newest FROM records";
    const { bytes, newest } = db.get<{ bytes: number; newest: number }>(sql) ?? { bytes: 0, newest: 0 };
    if (bytes <= rotateBytes) return undefined;
    let room = Math.min(bytes - rotateBytes / 4, MAX_SEGMENT_BYTES);
    const rows: Row[] = [];
    for (const row of db.iterate<Row>("SELECT seq, body, mac FROM records WHERE seq < ? ORDER BY seq", newest)) {
      rows.push(row);
      room -= row.body.length + 65;
      if (room <= 0) break;
    }
    const [first, last] = [rows[0]?.seq, rows.at(-1)?.seq];
    return first && last ? { first, last, content: packSegment(rows) } : undefined;
  });
}

function firstActiveSeq(db: Database): number {
  return db.get<{ seq: number | null }>("SELECT min(seq) AS seq FROM records")?.seq ?? 1;
}

function withDatabase<T>(path: string, query: (db: Database) => T): T {
  let db: Database | undefined;
  try {
    const opened = new Database(path);
    db = opened;
    return opened.reading(() => query(opened));
  } catch (error) {
    throw explainStorageError(error, path);
  } finally {
    db?.close();
  }
}
