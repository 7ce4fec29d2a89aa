import type { Warned } from "../../shared/protocol/results";
import { nameSome } from "../../shared/text";
import { type Call, environmentOf } from "../call";
import type { Plan } from "../contract/parse-plan";
import { COMPLETED_FACT, type Guards } from "../plans/facts";
import type { Services } from "../services";
import { currentBranch } from "../workspace/git";
import { sealVariables, withSealedVariables } from "./environment";
import type { Layer } from "./layer";
import { guardSpecOf } from "./rules";
import type { SnapshotRequest } from "./snapshot";

/**
 * What a first seal keeps. Only the operator can accept what has become of the last completed plan's tests, so an
 * agent's seal keeps those as they were.
 */
export async function captureGuards(call: Call, name: string, plan: Plan): Promise<{ guards: Guards } & Warned> {
  const { services, caller } = call;
  const origin = await captureLayer(services, plan, { commit: services.base?.commit });
  const guards: Guards = { plan: name, origin, layers: [origin], ...(await captureEnvironment(call, plan)) };
  const last = services.ledger.state().get(COMPLETED_FACT)?.data;
  if (!last || last.branch !== currentBranch(services.workspace.root)) return { guards, warnings: [] };
  const request = { contents: services.ledger.files.contents, spec: guardSpecOf(plan.contract), layer: origin };
  const { layer, changed } = await services.workers.run("carryOver", { ...request, earlier: last.files });
  if (changed.length === 0) return { guards, warnings: [] };
  const since = `guards have changed since plan ${last.plan} was completed: ${nameSome(changed)}`;
  return caller.agent === undefined
    ? { guards, warnings: [`${since}; they are sealed as they are now`] }
    : {
        guards: { ...guards, layers: [layer] },
        warnings: [`${since}; the work must pass them as they were then, too`],
      };
}

export async function captureLayer(
  services: Services,
  { contract }: Plan,
  source: Pick<SnapshotRequest, "commit" | "earlier">,
): Promise<Layer> {
  // This makes the state folder and the key, if they are not there yet.
  await services.ledger.write(() => {});
  return services.workers.run("takeSnapshot", { ...services.scanPlace(), spec: guardSpecOf(contract), ...source });
}

export async function captureEnvironment(call: Call, { contract }: Plan): Promise<Pick<Guards, "variables" | "tools">> {
  const { workers, workspace } = call.services;
  const { root } = workspace;
  const variables = sealVariables(environmentOf(call), root);
  const commands = Object.values(guardSpecOf(contract).commands);
  const env = withSealedVariables({}, variables, root);
  return { variables, tools: await workers.run("sealTools", { root, env, commands }) };
}
