import { damaged } from "./damage";
import type { Head } from "./head";
import { LineChecker } from "./line-checker";
import { type ChainEnd, follows, MAC_LENGTH, type Row, toLine } from "./record";

const SPACE = 32;

/** Follows a chain one record at a time, and throws at the first that does not belong. */
export class ChainWalker {
  private readonly checker: LineChecker;

  constructor(
    public end: ChainEnd,
    private readonly head: Head,
    key: Uint8Array,
  ) {
    this.checker = new LineChecker(key);
  }

  /** Returns the row's line. */
  accept(row: Row): Buffer {
    const seq = this.end.count + 1;
    if (row.seq !== seq) throw damaged(`record ${seq} is missing from the ledger`);
    if (row.mac.length !== MAC_LENGTH) throw badSignature(seq);
    const line = Buffer.from(toLine(row));
    this.acceptLine(line);
    return line;
  }

  acceptLine(line: Buffer): void {
    const seq = this.end.count + 1;
    if (line[MAC_LENGTH] !== SPACE) throw badSignature(seq);
    if (seq >= this.head.key_since && !this.checker.isSigned(line)) throw badSignature(seq);
    if (!follows(line, this.end)) {
      throw damaged(`record ${seq} of the ledger does not follow the record before it`);
    }
    const hash = this.checker.hashOf(line);
    if (seq === this.head.count && hash !== this.head.hash) {
      throw damaged(`record ${seq} of the ledger is not the one that the signed head names`);
    }
    this.end = { count: seq, hash };
  }

  /** The head may lag behind the chain, and never leads it. */
  assertReachedHead(): void {
    if (this.end.count >= this.head.count) return;
    throw damaged(
      `the ledger ends before record ${this.head.count}, which the signed head names: its tail was cut, or it is an older copy`,
    );
  }
}

function badSignature(seq: number): Error {
  return damaged(`record ${seq} of the ledger was altered: its signature does not match`);
}
