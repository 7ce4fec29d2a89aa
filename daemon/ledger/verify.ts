import type { Workers } from "../workers/workers";
import type { ChainReport } from "./bulk-reads";
import { damaged } from "./damage";
import type { Ledger } from "./ledger";

/** Reads the whole chain. Damage that it finds stays on record. */
export async function verifyLedger(ledger: Ledger, workers: Workers): Promise<ChainReport> {
  const head = ledger.state().toHead();
  const key = ledger.key();
  if (!key || head.count === 0) return { archives: 0, archivedRecords: 0, activeRecords: 0 };
  const report = await workers.run("verifyChain", { files: ledger.files, head, key: key.bytes });
  if (report.damage) ledger.markDamaged(report.damage.problem);
  return report;
}

export async function assertWholeLedger(ledger: Ledger, workers: Workers): Promise<void> {
  const { damage } = await verifyLedger(ledger, workers);
  if (damage) throw damaged(damage.problem);
}
