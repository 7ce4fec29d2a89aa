import { type Call, environmentOf } from "../call";
import type { Plan } from "../contract/parse-plan";
import type { Guards } from "../plans/facts";
import type { Services } from "../services";
import { sealVariables, withSealedVariables } from "./environment";
import type { Layer } from "./layer";
import { guardSpecOf } from "./rules";
import type { SnapshotRequest } from "./snapshot";

/** What a first seal keeps. */
export async function captureGuards(call: Call, name: string, plan: Plan): Promise<Guards> {
  const layer = await captureLayer(call.services, plan, { commit: call.services.base?.commit });
  return { plan: name, origin: layer, layers: [layer], ...(await captureEnvironment(call, plan)) };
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
