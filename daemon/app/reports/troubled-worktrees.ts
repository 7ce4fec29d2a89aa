// Each checkout has its own verdict, so a PASS here must not hide that another is failing.
import { UserError } from "../../../shared/errors";
import type { TroubledWorktree } from "../../../shared/schemas/doctor";
import { adviseOnSetup } from "../../proof/setup/advice";
import { assessWorkspace } from "../../proof/verdict/assess";
import { lastAssessment } from "../../proof/verdict/history";
import type { Registry } from "../../state/agents/registry";
import type { Call } from "../../state/context/call";
import { listLivePlaces, withPlace } from "../../state/context/places";
import { SETUP_RUN_FACT } from "../../state/context/setup-facts";
import { withReadTransaction } from "../../state/transaction/transaction";

type Trouble = Omit<TroubledWorktree, "worktree">;

/**
 * Lists the other checkouts that fail, cannot be read, wait to be set up, or have an agent that was sent back. Undefined
 * if there is no other.
 */
export async function listTroubledWorktrees(call: Call): Promise<TroubledWorktree[] | undefined> {
  const others = listLivePlaces(call.services).filter(({ isHere }) => !isHere);
  if (others.length === 0) return undefined;
  const troubled: TroubledWorktree[] = [];
  for (const other of others) {
    const trouble = await withPlace(call, other, findTrouble).catch((error: unknown): Trouble => {
      if (!(error instanceof UserError) || call.signal.aborted) throw error;
      return { outcome: "UNKNOWN", reason: error.message, sent_back: [] };
    });
    if (trouble) troubled.push({ worktree: other.place, ...trouble });
  }
  return troubled;
}

/** A verdict takes a scan, so it is worked out only where the last one, or an agent, gives cause. */
async function findTrouble(call: Call): Promise<Trouble | undefined> {
  const sent_back = await withReadTransaction(call, ({ registry }) => listSentBack(registry));
  const setup = call.services.ledger.state().get(SETUP_RUN_FACT)?.data;
  if (setup?.state === "waiting" || setup?.state === "failed")
    return { outcome: "UNKNOWN", reason: adviseOnSetup(call.services.workspace.root, setup) ?? null, sent_back };
  if (sent_back.length === 0 && lastAssessment(call.services)?.outcome !== "FAIL") return undefined;
  const { outcome, reasons } = (await assessWorkspace(call.services, {})).assessment;
  const isTroubled = outcome === "FAIL" || (sent_back.length > 0 && outcome !== "PASS");
  return isTroubled ? { outcome, reason: reasons[0]?.message ?? null, sent_back } : undefined;
}

/** An agent that was let go still owes the work for which it was sent back. */
function listSentBack(registry: Registry): string[] {
  return [...registry.roster.agents.values()].flatMap(({ id, session }) => {
    const owed = [...(session?.turn.owed ?? []), ...(session?.unjudged?.owed ?? [])];
    return owed.length > 0 && registry.isAround(id) ? id : [];
  });
}
