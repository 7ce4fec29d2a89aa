// Reads that grow with the ledger. They run in a worker.
import { hasCode, messageOf } from "../../shared/errors";
import type { EvidenceRecord } from "../../shared/protocol/results";
import { readAttachment } from "./attachments";
import { type Database, withDatabase } from "./database";
import { attachmentOf, BODY_START, type ChainEnd, isOfType, parseLine, type Row, toEvidence } from "./record";
import { namedHashes } from "./references";
import { listSegments, packSegment, readSegment, SEGMENT_BYTES, segmentBytes } from "./segments";
import { type Chain, firstActiveSeq, Walk } from "./walk";

export interface ChainReport {
  droppedRecords: number;
  archives: number;
  archivedRecords: number;
  activeRecords: number;
  /** `seq` is the first record that is not whole. */
  damage?: { problem: string; seq: number; inArchive: boolean };
}

/** Verifies every record that is kept, through the archive and the database, and what is attached to each. */
export async function verifyChain(chain: Chain): Promise<ChainReport> {
  const report = { droppedRecords: chain.dropped.count, archivedRecords: 0, activeRecords: 0 };
  const attachments = new Map(chain.facts.flatMap(({ attachment, seq }) => (attachment ? [[attachment, seq]] : [])));
  const walk = new Walk(chain, (line, seq) => {
    if (walk.isInArchive) report.archivedRecords++;
    else report.activeRecords++;
    const hash = attachmentOf(line);
    if (hash) attachments.set(hash, seq);
  });
  try {
    await withDatabase(chain.files.ledger, async (db) => {
      await walk.toEnd(db);
      for (const [hash, seq] of attachments) readAttachment(db, hash, seq);
    });
    return { ...report, archives: walk.segments };
  } catch (error) {
    if (!hasCode(error, "ledger_damaged")) throw error;
    const damage = { problem: messageOf(error), seq: walk.end.count + 1, inArchive: walk.isInArchive };
    return { ...report, archives: walk.segments, damage };
  }
}

export interface DropQuery {
  chain: Chain;
  keptBytes: number;
  beforeMs: number;
}

export interface Drop {
  end: ChainEnd;
  /** Those that no later record, no fact, no plan and no issue names. */
  attachments: string[];
}

/** The oldest segments that are past both limits. It verifies them, so that dropping never hides damage. */
export function prepareDrop({ chain, keptBytes, beforeMs }: DropQuery): Promise<Drop | undefined> {
  const { files, dropped, facts } = chain;
  return withDatabase(files.ledger, async (db) => {
    let newest: Buffer = Buffer.alloc(0);
    const walk = new Walk(chain, (line, seq) => {
      newest = line;
      const hash = attachmentOf(line);
      if (hash) readAttachment(db, hash, seq);
    });
    const sizes = keptSegments(db, chain).map((first) => segmentBytes(files.archive, first));
    let [end, bytes] = [dropped, sizes.reduce((sum, size) => sum + size, 0)];
    for (const size of sizes) {
      if (bytes <= keptBytes) break;
      await walk.throughSegment();
      if (Date.parse(parseLine(newest).at) > beforeMs) break;
      [end, bytes] = [walk.end, bytes - size];
    }
    if (end === dropped) return undefined;
    const named = namedHashes(db, facts);
    const old = db.all<{ hash: string }>("SELECT hash FROM attachments WHERE last_seq <= ?", end.count);
    return { end, attachments: old.map(({ hash }) => hash).filter((hash) => !named.has(hash)) };
  });
}

export interface RecordQuery {
  chain: Chain;
  limit: number;
  type?: string | undefined;
  plan?: string | undefined;
}

/** The newest records that match, oldest first. */
export function findRecords({ chain, limit, type, plan }: RecordQuery): Promise<EvidenceRecord[]> {
  return withDatabase(chain.files.ledger, async (db) => {
    const found: EvidenceRecord[] = [];
    for await (const record of newestFirst(db, chain)) {
      if (type !== undefined && !isOfType(record.type, type)) continue;
      if (plan !== undefined && (record.data as { plan?: string }).plan !== plan) continue;
      if (found.push(toEvidence(record)) === limit) break;
    }
    return found.reverse();
  });
}

async function* newestFirst(db: Database, chain: Chain): AsyncIterable<EvidenceRecord> {
  for (const { body } of db.iterate<Row>("SELECT body FROM records ORDER BY seq DESC")) yield JSON.parse(body);
  for (const first of keptSegments(db, chain).reverse()) {
    for (const line of [...(await readSegment(chain.files.archive, first))].reverse()) yield parseLine(line);
  }
  yield* chain.facts.filter(({ seq }) => seq <= chain.dropped.count).reverse();
}

/** A kill may have left a file on either side of these. */
function keptSegments(db: Database, { files, dropped }: Chain): number[] {
  const firstActive = firstActiveSeq(db);
  return listSegments(files.archive).filter((first) => first > dropped.count && first < firstActive);
}

export interface Segment {
  first: number;
  last: number;
  content: Uint8Array;
}

/** The oldest records, packed, if the database holds more than `rotateBytes`. The newest record always stays. */
export function packOldRecords({
  ledger,
  rotateBytes,
}: {
  ledger: string;
  rotateBytes: number;
}): Promise<Segment | undefined> {
  return withDatabase(ledger, (db) => {
    const sql = `SELECT total(${BODY_START} + octet_length(body)) AS bytes, max(seq) AS newest FROM records`;
    const { bytes, newest } = db.get<{ bytes: number; newest: number }>(sql) ?? { bytes: 0, newest: 0 };
    if (bytes <= rotateBytes) return undefined;
    let room = Math.min(bytes - rotateBytes / 4, SEGMENT_BYTES);
    const rows: Row[] = [];
    for (const row of db.iterate<Row>("SELECT seq, body, mac FROM records WHERE seq < ? ORDER BY seq", newest)) {
      rows.push(row);
      room -= BODY_START + row.body.length;
      if (room <= 0) break;
    }
    const [first, last] = [rows[0]?.seq, rows.at(-1)?.seq];
    return first && last ? { first, last, content: packSegment(rows) } : undefined;
  });
}
