// Which sealed plans a merge is held to. Each checkout has seals of its own.
import { compareContracts } from "../../rules/contract/compare";
import { withWorkspace } from "../../state/context/other-workspace";
import type { Services } from "../../state/context/services";
import { type PlanEntry, readCatalogue } from "../../state/plans/catalogue";
import { assertWholeLedger } from "../../storage/ledger/verify";
import type { Checkout } from "./checkouts";

export interface HeldPlan extends NonNullable<PlanEntry["sealed"]> {
  /** The workspace whose ledger has this seal. */
  root: string;
}

/** Each checkout's sealed plans. One that was never used has no entry. */
export type Holdings = Map<Checkout, HeldPlan[]>;

export async function readHoldings(services: Services, checkouts: Checkout[]): Promise<Holdings> {
  const holdings: Holdings = new Map();
  for (const checkout of checkouts) {
    const { root } = checkout;
    await withWorkspace(services, root, async (there) => {
      await assertWholeLedger(there.ledger, services.workers);
      const { entries } = await readCatalogue(there);
      const plans = entries.flatMap(({ state, sealed }) => (state === "sealed" && sealed ? { ...sealed, root } : []));
      holdings.set(checkout, plans);
    });
  }
  return holdings;
}

/**
 * Returns the plans of these checkouts, and the main checkout's permanent plan, which no worktree can leave behind. A
 * checkout that has none is held to the main one's.
 */
export function selectPlans(holdings: Holdings, members: Checkout[]): HeldPlan[] {
  const [first = []] = [...holdings.values()].filter((plans) => plans.length > 0);
  const main = [...holdings].find(([{ isMain }]) => isMain)?.[1] ?? [];
  const own = members.flatMap((member) => holdings.get(member) ?? main);
  const plans = [...main.filter(({ plan }) => plan.contract.permanent), ...own];
  return (plans.length > 0 ? plans : first).filter(
    (held, at, all) => !all.some((other, index) => index !== at && isReplacedBy(held, other, index < at)),
  );
}

/** Whether another seal of the plan asks as much, or is the operator's later word. Of two alike, the first stays. */
function isReplacedBy(held: HeldPlan, other: HeldPlan, isFirst: boolean): boolean {
  if (other.seal.plan_id !== held.seal.plan_id) return false;
  if (other.seal.sealed_at === held.seal.sealed_at) return isFirst && other.plan.hash === held.plan.hash;
  const asksAsMuch = (): boolean => compareContracts(held.plan.contract, other.plan.contract).violations.length === 0;
  return other.seal.sealed_at > held.seal.sealed_at && (other.actor === "operator" || asksAsMuch());
}
