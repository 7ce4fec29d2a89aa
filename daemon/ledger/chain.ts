import { isSigned } from "../support/digest";
import { damaged } from "./damage";
import type { Head } from "./head";
import { bodyPrefix, type ChainEnd, hashRow, type Row } from "./record";

/** Follows a chain one row at a time, and throws at the first row that does not belong. */
export class ChainWalker {
  constructor(
    public end: ChainEnd,
    private readonly head: Head,
    private readonly key: Uint8Array,
  ) {}

  accept(row: Row): void {
    const seq = this.end.count + 1;
    if (row.seq !== seq) throw damaged(`record ${seq} is missing from the ledger`);
    if (seq >= this.head.key_since && !isSigned(this.key, "record", row.body, row.mac)) {
      throw damaged(`record ${seq} of the ledger was altered: its signature does not match`);
    }
    if (!row.body.startsWith(bodyPrefix(this.end))) {
      throw damaged(`record ${seq} of the ledger does not follow the record before it`);
    }
    this.end = { count: seq, hash: hashRow(row) };
    if (seq === this.head.count && this.end.hash !== this.head.hash) {
      throw damaged(`record ${seq} of the ledger is not the one that the signed head names`);
    }
  }

  /** The head may lag behind the chain, and never leads it. */
  assertReachedHead(): void {
    if (this.end.count >= this.head.count) return;
    throw damaged(
      `the ledger ends before record ${this.head.count}, which the signed head names: its tail was cut, or it is an older copy`,
    );
  }
}
