// Runs the sealed checks on the merges of some checkouts, each merge once.
import { hasCode, UserError } from "../../../shared/errors";
import { nameSome } from "../../../shared/text";
import { hasFailure } from "../../proof/audit/failures";
import type { Call } from "../../state/context/call";
import type { Lease } from "../../state/context/lease";
import { withWorkspace } from "../../state/context/other-workspace";
import type { Failure } from "../../state/plans/facts";
import type { Capture } from "./capture";
import type { Merger } from "./merger";
import { type HeldPlan, type Holdings, selectPlans } from "./plans";
import { chooseSource } from "./source";
import { type Finding, type Findings, tryPlan } from "./try-plan";

export interface Setting {
  call: Call;
  lease: Lease;
  merger: Merger;
  /** Every checkout that may lend its packages. */
  sources: Capture[];
  holdings: Holdings;
}

export class Trials {
  runs = 0;
  private readonly results = new Map<string, Findings>();

  constructor(private readonly setting: Setting) {}

  listPlans(members: Capture[]): HeldPlan[] {
    return selectPlans(
      this.setting.holdings,
      members.map(({ checkout }) => checkout),
    );
  }

  /** Runs the checks afresh on a commit. Unless `isProtected`, they run with the tests that it has. */
  async run(members: Capture[], merge: string, isProtected: boolean = true): Promise<Findings> {
    const { call, lease, merger, sources } = this.setting;
    const { bench } = merger;
    const [{ caller, signal }, progress] = [call, call.progress.bind(call)];
    const { checkout: source } = await chooseSource(bench, sources, members, merge);
    const checkouts = members.map(({ checkout }) => checkout);
    const subject = { bench, lease, merge, source, members: isProtected ? checkouts : [] };
    call.progress({ kind: "working", message: `checking ${nameSome(checkouts.map(({ name }) => name))}` });
    this.runs++;
    const all: Findings[] = [];
    for (const { root, seal } of this.listPlans(members)) {
      const found = await withWorkspace(call.services, root, (services) =>
        tryPlan({ services, caller, signal, progress }, seal.plan, subject),
      );
      if (!found) throw new UserError("environment_fault", `the worktree at ${root} was removed meanwhile`);
      all.push(found);
    }
    const findings = {
      failures: all.flatMap(({ failures }) => failures),
      faults: all.flatMap(({ faults }) => faults),
      knownFailures: Math.max(0, ...all.map(({ knownFailures }) => knownFailures)),
    };
    this.results.set(this.toKey(members, isProtected ? undefined : merge), findings);
    return findings;
  }

  /** Whether the failure shows in the members' merge, or else in `commit`. What cannot be run does not show it. */
  async shows(failure: Failure, members: Capture[], commit?: string): Promise<boolean> {
    const key = this.toKey(members, commit);
    if (!this.results.has(key)) {
      this.results.set(key, { failures: [], faults: [], knownFailures: 0 });
      try {
        const merge = commit ?? (await this.setting.merger.mergeAll(members));
        if (typeof merge === "string") await this.run(members, merge, commit === undefined);
      } catch (error) {
        if (!hasCode(error, "environment_fault")) throw error;
      }
    }
    return this.findShown(failure, members, commit) !== undefined;
  }

  /** Returns the failure as an earlier run showed it. */
  findShown(failure: Failure, members: Capture[], commit?: string): Finding | undefined {
    return this.results.get(this.toKey(members, commit))?.failures.find((each) => hasFailure([each], failure));
  }

  hasTried(members: Capture[], commit?: string): boolean {
    return this.results.has(this.toKey(members, commit));
  }

  /** Checkouts with the same files and plans count as one. */
  private toKey(members: Capture[], commit: string | undefined): string {
    const commits = commit ? ["alone", commit] : [...new Set(members.map((member) => member.commit))].sort();
    const plans = this.listPlans(members).map(({ seal, plan }) => seal.plan_id + plan.hash);
    return [...commits, ...plans.sort()].join();
  }
}
