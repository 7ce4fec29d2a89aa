// How each checkout stands: its verdict, its agents, and its distance from upstream.
import { ignoring, UserError } from "../../../shared/errors";
import type { WorktreeInfo } from "../../../shared/protocol/worktrees";
import { assessWorkspace } from "../../proof/verdict/assess";
import { chooseDefaultRef, toShortName } from "../../rules/upstream/choose";
import type { Call } from "../../state/context/call";
import { withWorkspace } from "../../state/context/other-workspace";
import type { Services } from "../../state/context/services";
import { PLAN_FACTS } from "../../state/plans/facts";
import { readPlanFiles } from "../../state/plans/plan-files";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import { runGitAsync } from "../../storage/workspace/git";
import { findFoldersWithRemotes, RemoteRefs } from "../../storage/workspace/remote-refs";
import type { Checkout } from "./checkouts";
import { mapFewAtOnce } from "./merger";

export type Standing = Pick<WorktreeInfo, "outcome" | "reason" | "agents">;

/** Returns each checkout's own verdict. It runs no check, and gives no state to a checkout that has none. */
export async function readStandings(call: Call, checkouts: Checkout[]): Promise<Standing[]> {
  const known = await mapFewAtOnce(checkouts, ({ root }) => readStanding(call, root));
  const inheritsPlan = known.some((standing) => standing && standing.outcome !== "NO_PLAN");
  const judgeUnused = ({ root }: Checkout): Standing =>
    inheritsPlan || readPlanFiles(root).length > 0
      ? { outcome: "UNKNOWN", reason: "no audit has run there", agents: [] }
      : { outcome: "NO_PLAN", reason: null, agents: [] };
  return checkouts.map((checkout, at) => known[at] ?? judgeUnused(checkout));
}

async function readStanding({ services, caller }: Call, root: string): Promise<Standing | undefined> {
  try {
    return await withWorkspace(services, root, async (there) => {
      const { outcome, reasons, agents } = (await assessWorkspace(there, { ...caller, agent: undefined })).assessment;
      return { outcome, reason: reasons[0]?.message ?? null, agents: agents.active };
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { outcome: "UNKNOWN", reason: error.message, agents: [] };
  }
}

/** Returns the ref that a seal names, or else the one that a seal would choose. */
export function findUpstreamRef(services: Services): string | undefined {
  const folders = findFoldersWithRemotes(services.workspace.root);
  if (!folders) return undefined;
  const plans = [services.ledger, services.repository].flatMap(
    (ledger) => ignoring(UNUSABLE_LEDGER, () => ledger.state().listByPrefix(PLAN_FACTS)) ?? [],
  );
  const [sealed] = plans.flatMap(({ data }) => (data.state === "sealed" && data.upstream) || []);
  return sealed ?? chooseDefaultRef(new RemoteRefs(folders.common));
}

export async function measureDistance(
  { top, head }: Checkout,
  ref: string | undefined,
): Promise<WorktreeInfo["upstream"]> {
  if (!head || !ref) return null;
  const { stdout } = await runGitAsync({}, top, ["rev-list", "--left-right", "--count", `${head}...${ref}`, "--"]);
  const [, ahead, behind] = /^(\d+)\t(\d+)/.exec(stdout.toString()) ?? [];
  return ahead ? { ref: toShortName(ref), ahead: Number(ahead), behind: Number(behind) } : null;
}
