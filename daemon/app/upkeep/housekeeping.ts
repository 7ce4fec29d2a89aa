import { pruneLastRuns } from "../../rules/selection/last-run";
import type { Services } from "../../state/context/services";
import { AUDIT_FACTS } from "../../state/plans/facts";
import { dropOldRecords } from "../../storage/ledger/archive/retention";
import { archiveOldRecords } from "../../storage/ledger/archive/rotate";
import { pruneManifests } from "../../storage/workspace/manifests";
import { pruneWhenDue } from "./prune";

/**
 * Archives old records and prunes what is no longer needed. No reply waits for it, and whatever it leaves undone the
 * next round does.
 */
export async function tidyState(services: Services): Promise<void> {
  const { workers } = services;
  const ledger = services.requireOwnLedger();
  ledger.catchUpHead();
  const { rotate_bytes } = services.readSettings();
  let hasGrown = false;
  while (await archiveOldRecords(ledger, workers, rotate_bytes)) hasGrown = true;
  if (hasGrown) await dropOldRecords(ledger, workers);
  const audits = await ledger.write(({ state }) => state.listByPrefix(AUDIT_FACTS));
  pruneManifests(ledger.files.manifests, new Set(audits.map(({ data }) => data.fingerprint)));
  pruneLastRuns(ledger.files.lastRuns);
  await pruneWhenDue(services);
}
