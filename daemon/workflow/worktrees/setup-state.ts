import { ignoring } from "../../../shared/errors";
import { adviseOnSetup } from "../../proof/setup/advice";
import { withWorkspace } from "../../state/context/other-workspace";
import type { Services } from "../../state/context/services";
import { SETUP_RUN_FACT } from "../../state/context/setup-facts";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import type { Checkout } from "./checkouts";

/** Returns a line if the checkout's setup command needs the person. Its verdict tells of a ledger that is unusable. */
export async function describeSetup(services: Services, { name, root, isMain }: Checkout): Promise<string[]> {
  if (isMain) return [];
  const run = await withWorkspace(services, root, async ({ ledger }) =>
    ignoring(UNUSABLE_LEDGER, () => ledger.state().get(SETUP_RUN_FACT)?.data),
  );
  return run?.state === "waiting" || run?.state === "failed" ? [`${name}: ${adviseOnSetup(root, run)}`] : [];
}
