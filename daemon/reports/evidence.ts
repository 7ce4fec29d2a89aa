import { hasCode, messageOf } from "../../shared/errors";
import type { ParsedParams } from "../../shared/protocol/methods";
import type { EvidenceRecord, EvidenceReport } from "../../shared/protocol/results";
import type { ChainReport } from "../ledger/bulk-reads";
import { assertWholeLedger, verifyLedger } from "../ledger/verify";
import type { Services } from "../services";

export async function verifyEvidence({ ledger, workers }: Services): Promise<EvidenceReport> {
  const { archives, archivedRecords, activeRecords, damage } = await verifyLedger(ledger, workers).catch(
    (error): ChainReport => {
      if (!hasCode(error, "ledger_damaged")) throw error;
      return {
        archives: 0,
        archivedRecords: 0,
        activeRecords: 0,
        damage: { problem: messageOf(error), seq: 0, inArchive: false },
      };
    },
  );
  const problem = damage?.problem ?? null;
  const isArchiveWhole = !damage?.inArchive;
  return {
    valid: !damage,
    records: archivedRecords + activeRecords,
    problem,
    active: { valid: !damage, records: activeRecords, problem },
    archive: {
      anchored: isArchiveWhole,
      archives,
      records: archivedRecords,
      broken_at: damage?.inArchive ? damage.seq : null,
      integrity_ok: isArchiveWhole,
    },
  };
}

/** Shows nothing from a chain that does not verify. */
export async function evidenceLog(
  { ledger, workers }: Services,
  query: ParsedParams<"evidence.log">,
): Promise<EvidenceRecord[]> {
  await assertWholeLedger(ledger, workers);
  return workers.run("findRecords", { files: ledger.files, ...query });
}
