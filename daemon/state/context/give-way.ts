// The full audit in the background yields to whatever else wants the files, a port or the processor.
import { readFullAuditor, signalAndWait } from "../../../shared/full-auditor";
import type { Workspace } from "../../../shared/location/workspace";

export const GIVE_WAY_SIGNAL = "SIGUSR2";

/** Resolves once the full audit runs no check. It comes again when all is quiet. */
export async function makeFullAuditGiveWay(workspace: Workspace): Promise<void> {
  const auditor = readFullAuditor(workspace);
  if (!auditor?.running || auditor.pid === process.pid) return;
  await signalAndWait(auditor, GIVE_WAY_SIGNAL, () => {
    const now = readFullAuditor(workspace);
    return now?.pid === auditor.pid && now.runs > auditor.runs;
  });
}
