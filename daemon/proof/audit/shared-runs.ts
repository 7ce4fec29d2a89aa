// A check that several plans have runs once in a call, for as long as their files stay the same. Each plan judges the
// run by its own sealed tests and expectations.

import type { Fingerprint } from "../../storage/workspace/fingerprint";
import type { Inputs } from "../../storage/workspace/inputs";
import type { AuditContext } from "./audit-context";
import { watchCheckout } from "./checkout";
import { listCommandKeys, PassSharing, type Stretch } from "./pass-sharing";

/** How a pass begins. */
export interface PassStart {
  before: Fingerprint;
  hasMoved(): boolean;
  sharing: PassSharing;
}

/** Carries the runs of one call from plan to plan. */
export class SharedRuns {
  private stretch: (Stretch & Pick<PassStart, "hasMoved"> & { files: Map<string, Fingerprint> }) | undefined;
  private readonly begun = new Set<string>();

  /** `names` are the plans that the call audits, if not all. */
  constructor(private readonly names?: string[]) {}

  /** Fingerprints the plan's files. The earlier runs are offered to it only if they were on those same files. */
  async beginPass(auditContext: AuditContext): Promise<PassStart> {
    const { call, entry, plan } = auditContext;
    const { services } = call;
    const { inputs } = plan.contract;
    // A second pass is there to settle a doubt, so it runs everything.
    const stretch = this.begun.has(entry.name) ? undefined : this.stretch;
    this.begun.add(entry.name);
    const hasMoved = watchCheckout(services.workspace.root);
    const first = stretch?.files.get(JSON.stringify(inputs));
    const isSharing = listCommandKeys(plan).some((key) => stretch?.shared.has(key));
    if (stretch && !stretch.hasMoved() && (first || !isSharing)) {
      const since = first && { compareWith: first.digest, writtenSince: first.changeTimes };
      const before = await services.takeFingerprint({ inputs, keep: true, ...since });
      // A plan that shares nothing still notes its runs, since they may write what an earlier one read.
      if (!first || before.digest === first.digest) {
        const sharing = new PassSharing(auditContext, stretch, before.written.count > 0 ? first : undefined);
        return { before, hasMoved, sharing };
      }
    }
    const { shared, scopes } = this.survey(auditContext);
    const taken = await services.takeFingerprints([...scopes.values()].map((each) => ({ inputs: each, keep: true })));
    const files = new Map([...scopes.keys()].map((key, at) => [key, taken[at] as Fingerprint]));
    this.stretch = { files, hasMoved, runs: [], shared };
    return { before: taken[0] as Fingerprint, hasMoved, sharing: new PassSharing(auditContext, this.stretch) };
  }

  /** Finds the commands that are due more than once, and the inputs of this plan and of those that have one. */
  private survey({ catalogue, plan: own }: AuditContext): { shared: Set<string>; scopes: Map<string, Inputs> } {
    const isToCome = (name: string): boolean => !this.begun.has(name) && (this.names?.includes(name) ?? true);
    const others = catalogue.entries.flatMap(
      ({ name, plan, state }) => (state === "sealed" && isToCome(name) && plan) || [],
    );
    const [seen, shared] = [new Set<string>(), new Set<string>()];
    for (const key of [own, ...others].flatMap(listCommandKeys)) (seen.has(key) ? shared : seen).add(key);
    const sharers = others.filter((plan) => listCommandKeys(plan).some((key) => shared.has(key)));
    const inputs = [own, ...sharers].map(({ contract }) => contract.inputs);
    return { shared, scopes: new Map(inputs.map((each) => [JSON.stringify(each), each])) };
  }
}
