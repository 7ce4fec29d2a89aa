// What the web app needs in order to show the repository's other checkouts.
import { ignoring } from "../../../shared/errors";
import { stateFiles } from "../../../shared/location/workspace";
import { fieldOf } from "../../../shared/loose";
import { fileStamp } from "../../base/support/files";
import type { Call } from "../../state/context/call";
import { listLivePlaces, readEachPlace, withNamedPlace } from "../../state/context/places";
import type { Services } from "../../state/context/services";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import { withDatabase } from "../../storage/ledger/database";
import { BlobStore } from "../../storage/workspace/blob-store";

const LAST_ROWS = "SELECT (SELECT max(seq) FROM records) AS record, (SELECT max(id) FROM journal) AS change";

/** Runs `work` in the checkout that has the plan whose id is in `params`, and otherwise in this one. */
export async function withPlansWorkspace(
  call: Call,
  params: unknown,
  work: (there: Call) => Promise<unknown>,
): Promise<unknown> {
  const plan = fieldOf(params, "plan");
  const others = typeof plan === "string" ? listLivePlaces(call.services).filter(({ isHere }) => !isHere) : [];
  const hasPlan = async ({ services }: Call): Promise<boolean> =>
    services.ledger.read((db) => db.get("SELECT 1 FROM plans WHERE id = ?", plan)) !== undefined;
  if (others.length === 0 || (await hasPlan(call))) return work(call);
  const holder = (await readEachPlace(call, others, hasPlan)).find(({ found }) => found);
  const other = others.find(({ place }) => place === holder?.place);
  return other ? withNamedPlace(call, other, work) : work(call);
}

/** Returns an image of a plan in any checkout. */
export function findImage(services: Services, hash: string): Buffer | undefined {
  const stores = listLivePlaces(services).map(({ workspace }) => new BlobStore(stateFiles(workspace).images));
  return stores.find((store) => store.has(hash))?.find(hash);
}

/** Returns a text that changes when a checkout comes or goes, or another has a new record, change or verdict. */
export function stampOtherWorktrees(services: Services): string {
  const stamps = listLivePlaces(services).map(({ place, workspace, hasState }) => {
    const { ledger, assessment } = stateFiles(workspace);
    if (place.is_here || !hasState) return place;
    return [
      place,
      fileStamp(assessment),
      ignoring(UNUSABLE_LEDGER, () => withDatabase(ledger, (db) => db.get(LAST_ROWS))),
    ];
  });
  return JSON.stringify(stamps);
}
