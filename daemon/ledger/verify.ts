import type { Workers } from "../workers/workers";
import { type ChainReport, verifyChain } from "./bulk-reads";
import { damaged } from "./damage";
import type { Ledger } from "./ledger";

const SHORT_CHAIN = 1000;

/** Reads the whole chain. Damage that it finds stays on record. */
export async function verifyLedger(ledger: Ledger, workers: Workers): Promise<ChainReport> {
  let report = await readChain(ledger, workers);
  // A reset or a change of key between reading the head and the chain looks like damage, but only once.
  if (report.damage) report = await readChain(ledger, workers);
  if (report.damage) ledger.markDamaged(report.damage.problem);
  return report;
}

async function readChain(ledger: Ledger, workers: Workers): Promise<ChainReport> {
  const head = ledger.state().toHead();
  const key = ledger.key();
  if (!key || head.count === 0) return { archives: 0, archivedRecords: 0, activeRecords: 0 };
  const query = { files: ledger.files, head, key: key.bytes };
  // So few are verified sooner than a thread starts.
  return head.count <= SHORT_CHAIN ? verifyChain(query) : workers.run("verifyChain", query);
}

export async function assertWholeLedger(ledger: Ledger, workers: Workers): Promise<void> {
  const { damage } = await verifyLedger(ledger, workers);
  if (damage) throw damaged(damage.problem);
}
