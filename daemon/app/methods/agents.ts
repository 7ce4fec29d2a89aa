// The methods on agents that reach into the repository's other checkouts.
import type { ParsedParams, Result } from "../../../shared/protocol/methods";
import { acknowledgeBreaches } from "../../state/agents/breaches";
import type { Call } from "../../state/context/call";
import { listLivePlaces, readEachPlace, selectPlace, withNamedPlace } from "../../state/context/places";
import { settleAndRelease } from "../../state/journal/claims";
import { requireOperator } from "../../state/operator/authorise";

/** Frees the agent in every checkout. Paths are those of this one, unless it holds none of them here. */
export async function releaseInRepository(
  call: Call,
  params: ParsedParams<"agents.release">,
): Promise<Result<"agents.release">> {
  const release = (there: Call): Promise<Result<"agents.release">> =>
    settleAndRelease(there, { ...params, base: undefined });
  if (params.worktree !== undefined) return withNamedPlace(call, selectPlace(call, params.worktree), release);
  const own = await settleAndRelease(call, params);
  if (params.paths && own.paths.length > 0) return own;
  const others = listLivePlaces(call.services).filter(({ isHere }) => !isHere);
  const freed = await readEachPlace(call, others, async (there, { path }) => {
    if (!there.services.ledger.read((db) => db.get("SELECT 1 FROM agents WHERE id = ?", params.agent))) return [];
    const { paths } = await release({ ...there, caller: { ...there.caller, cwd: path } });
    return paths.map((each) => `${path}/${each}`);
  });
  return { ...own, paths: [...own.paths, ...freed.flatMap(({ found }) => found)] };
}

export async function acknowledgeInRepository(
  call: Call,
  params: ParsedParams<"agents.acknowledge">,
): Promise<Result<"agents.acknowledge">> {
  const acknowledge = async (there: Call): Promise<Result<"agents.acknowledge">> => {
    // A worktree may have a passphrase of its own.
    if (there.services !== call.services)
      await requireOperator(there.services.ledger, there.caller, "agents acknowledge");
    return acknowledgeBreaches(there, params);
  };
  if (params.worktree !== undefined) return withNamedPlace(call, selectPlace(call, params.worktree), acknowledge);
  if (params.breaches) return acknowledge(call);
  const counts = await readEachPlace(call, listLivePlaces(call.services), acknowledge);
  return { acknowledged: counts.reduce((sum, { found }) => sum + found.acknowledged, 0) };
}
