import { isDeepStrictEqual } from "node:util";
import { readSettings } from "../../rules/contract/settings";
import { requireValidPolicies } from "../../rules/policies/read-policies";
import type { LedgerState } from "../../storage/ledger/state";
import { stampHead } from "../../storage/workspace/git-folders";
import type { Services } from "../context/services";
import { type Catalogue, readCatalogue, toSealedView } from "./catalogue";
import { PLAN_FACTS } from "./facts";
import { readPlanFile } from "./plan-files";

/** Reads the plans for a caller that runs them one after another, without reading all of them for each. */
export class PlansInTurn {
  private last: { catalogue: Catalogue; head: string } | undefined;

  constructor(
    private readonly services: Services,
    private readonly sealedOnly: boolean | undefined,
  ) {}

  /** Returns the catalogue. With a name, the files of the other plans may be as they were at an earlier call. */
  async read(name?: string): Promise<Catalogue> {
    const head = stampHead(this.services.workspace.root);
    const earlier = name !== undefined && this.last?.head === head && this.refresh(this.last.catalogue, name);
    const catalogue = earlier || (await readCatalogue(this.services));
    requireValidPolicies(catalogue.policies);
    this.last = { catalogue, head };
    return this.sealedOnly ? toSealedView(catalogue) : catalogue;
  }

  /** Returns the catalogue with today's state, unless a seal, the settings or this plan's file has changed. */
  private refresh(earlier: Catalogue, name: string): Catalogue | undefined {
    const { ledger, controlRoot } = this.services;
    const state = ledger.state();
    const entry = earlier.entries.find((each) => each.name === name);
    const isSame =
      listPlanRecords(state) === listPlanRecords(earlier.state) &&
      readPlanFile(controlRoot, name)?.plan === entry?.plan &&
      isDeepStrictEqual(readSettings(controlRoot).values, earlier.settings);
    return isSame ? { ...earlier, state } : undefined;
  }
}

function listPlanRecords(state: LedgerState): string {
  return state
    .listByPrefix(PLAN_FACTS)
    .map(({ seq }) => seq)
    .join();
}
