import type { Warned } from "../../../shared/protocol/results";
import { nameSome } from "../../../shared/text";
import type { Plan } from "../../rules/contract/parse-plan";
import type { TestBaseline } from "../../rules/guards/baseline";
import { sealVariables, withSealedVariables } from "../../rules/guards/environment";
import { toGuardSpec } from "../../rules/guards/rules";
import type { TreeRequest } from "../../rules/guards/store-tree";
import { type Call, getCallerEnvironment } from "../context/call";
import type { Services } from "../context/services";
import { readCatalogue } from "./catalogue";
import type { Guards } from "./facts";
import { placeBaseline } from "./protected-forms";
import { findProtection } from "./protection";

/** Stores the guards for a first seal, and warns of tests that have changed since the last plan was completed. */
export async function captureGuards(call: Call, name: string, plan: Plan): Promise<{ guards: Guards } & Warned> {
  const { services, caller } = call;
  const commit = services.target.kind === "base_commit" ? services.target.commit : undefined;
  const captured = captureBaseline(services, plan, { commit });
  const sealed = await placeBaseline(services, captured, caller.agent === undefined ? "operator" : "agent");
  const origin = await captured;
  const guards: Guards = { plan: name, origin, layers: [sealed], ...(await captureEnvironment(call, plan)) };
  const { baselines } = await findProtection(services, await readCatalogue(services), "");
  const last = baselines.findLast(({ made }) => made.by === "completion");
  if (!last) return { guards, warnings: [] };
  const request = { contents: services.ledger.files.contents, spec: toGuardSpec(plan.contract), baseline: origin };
  const { changed } = await services.workers.run("carryOverGuards", { ...request, earlier: last.files });
  const since = `guards have changed since plan ${last.inherited?.plan} was completed: ${nameSome(changed)}`;
  const effect =
    caller.agent === undefined ? "they are sealed as they are now" : "the work must pass them as they were then, too";
  return { guards, warnings: changed.length > 0 ? [`${since}; ${effect}`] : [] };
}

export async function captureBaseline(
  services: Services,
  { contract }: Plan,
  { root, ...source }: Pick<TreeRequest, "commit" | "earlier"> & { root?: string },
): Promise<TestBaseline> {
  // This makes the state folder and the key, if they are not there yet.
  await services.ledger.write(() => {});
  return services.workers.run("storeTree", { ...services.toScanPlace(root), spec: toGuardSpec(contract), ...source });
}

export async function captureEnvironment(call: Call, { contract }: Plan): Promise<Pick<Guards, "variables" | "tools">> {
  const { workers, workspace } = call.services;
  const { root } = workspace;
  const variables = sealVariables(getCallerEnvironment(call), root);
  const commands = Object.values(toGuardSpec(contract).commands);
  const env = withSealedVariables({}, variables, root);
  return { variables, tools: await workers.run("sealTools", { root, env, commands }) };
}
