// Sorts the failures of a merge by the worktrees that cause them.
import type { MergeFailure } from "../../../shared/protocol/worktrees";
import { capped } from "../../../shared/text";
import { groupBy } from "../../base/support/group-by";
import { nameFailure } from "../../proof/audit/failures";
import type { Capture } from "./capture";
import { findCauses } from "./causes";
import type { Trials } from "./trials";
import type { Finding } from "./try-plan";
import type { Workbench } from "./workbench";

export const MAX_RUNS = 60;

export interface Inquiry {
  bench: Workbench;
  trials: Trials;
  members: Capture[];
  /** Those whose own verdict is PASS, which spares running them alone. */
  proven: Capture[];
}

type Blamed = Pick<MergeFailure, "worktrees" | "commit"> & { failure: Finding };

/** `isCutShort` says that the runs were used up, so that more worktrees may be named than are needed. */
export async function blameWorktrees(
  { bench, trials, members, proven }: Inquiry,
  failures: Finding[],
): Promise<{ failures: MergeFailure[]; isCutShort: boolean }> {
  let isCutShort = false;
  const bases = new Map<string, string | undefined>();
  const blamed: Blamed[] = [];
  for (const failure of failures) {
    const shows = async (some: Capture[], commit?: string): Promise<boolean> => {
      const mayRun = trials.runs < MAX_RUNS || trials.hasTried(some, commit);
      isCutShort ||= !mayRun;
      return mayRun && trials.shows(failure, some, commit);
    };
    const causes = await findCauses(members, {
      async failsIn(some) {
        const isProven = some.length === 1 && members.length > 1 && proven.some((each) => some.includes(each));
        return !isProven && shows(some);
      },
      async findFailingBase(some) {
        const heads = some.flatMap(({ checkout }) => checkout.head ?? []);
        if (!bases.has(heads.join())) bases.set(heads.join(), await bench.findCommonCommit(heads));
        const base = bases.get(heads.join());
        return base && (await shows(some, base)) ? base : undefined;
      },
    });
    for (const { members: some, commit = null } of causes) {
      const named = commit ? some.filter(({ checkout }) => checkout.head === commit).slice(0, 1) : some;
      const shown = trials.findShown(failure, some, commit ?? undefined) ?? failure;
      blamed.push({ failure: shown, commit, worktrees: named.map(({ checkout }) => checkout.name) });
    }
  }
  const toKey = ({ worktrees, commit, failure }: Blamed): string =>
    JSON.stringify([worktrees, commit, failure.check, failure.isProtectedForm]);
  return { failures: [...groupBy(blamed, toKey).values()].map(toMergeFailure), isCutShort };
}

function toMergeFailure(group: Blamed[]): MergeFailure {
  const { worktrees, commit, failure } = group[0] as Blamed;
  const tests = [...new Set(group.map((each) => nameFailure(each.failure)))];
  const { isProtectedForm, output } = failure;
  return {
    worktrees,
    commit,
    tests: capped(tests),
    test_count: tests.length,
    is_protected_form: isProtectedForm,
    output,
  };
}
