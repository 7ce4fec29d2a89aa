import type { Services } from "../../state/context/services";
import { type PlanEntry, readPlansToRun } from "../../state/plans/catalogue";
import { listDuePlans, listSelections } from "../../state/plans/selections";

/** Lists the due plans that can be run here, as they were sealed. A parked plan waits for its branch. */
export async function listDueEntries(services: Services): Promise<PlanEntry[]> {
  const due = listDuePlans(services.ledger.state());
  if (due.length === 0) return [];
  const { entries } = await readPlansToRun(services, true);
  return entries.filter(
    ({ name, state, plan, changes }) =>
      due.includes(name) && state === "sealed" && plan && changes.violations.length === 0,
  );
}

/** Whether a selection of this plan found no failure, and the files are still the ones that it ran on. */
export async function isSelectedHere(services: Services, { name, plan }: PlanEntry): Promise<boolean> {
  const selections = listSelections(services.ledger.state(), name).filter(
    ({ contract, hasFailed }) => contract === plan?.hash && !hasFailed,
  );
  if (!plan || selections.length === 0) return false;
  const { digest } = await services.takeFingerprint({ inputs: plan.contract.inputs });
  return selections.some(({ fingerprint }) => fingerprint === digest);
}
