import type { GuardSummary } from "../../shared/protocol/results";
import type { Plan } from "../contract/parse-plan";
import { type Guards, guardsFact } from "../plans/facts";
import type { Services } from "../services";
import { changedVariables } from "./environment";
import { guardSpecOf } from "./rules";

export async function summariseGuardsOf(
  { ledger, workers }: Services,
  name: string,
  plan: Plan,
): Promise<GuardSummary> {
  const layer = ledger.state().get(guardsFact(name))?.data.layers.at(-1);
  if (!layer) return { paths: [], count: 0, tests: 0 };
  return workers.run("summariseGuards", { contents: ledger.files.contents, spec: guardSpecOf(plan.contract), layer });
}

/** What an amendment accepts, a line for each guard, variable and program. */
export async function describeChanges(
  { ledger, workers }: Services,
  plan: Plan,
  before: Guards,
  after: Guards,
): Promise<string[]> {
  const request = { contents: ledger.files.contents, spec: guardSpecOf(plan.contract) };
  const tools = after.tools.filter((tool) =>
    before.tools.some(
      ({ name, via, place, digest }) =>
        name === tool.name && via === tool.via && (place !== tool.place || digest !== tool.digest),
    ),
  );
  return [
    ...(await workers.run("compareSnapshots", { ...request, before: before.layers[0], after: after.layers[0] })),
    ...changedVariables(before.variables, after.variables).map((name) => `the variable ${name} changed`),
    ...new Set(tools.map(({ name }) => `the program ${name} changed`)),
  ];
}
