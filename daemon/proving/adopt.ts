// A PASS adds the new tests to the guards. It never drops a sealed one, or tests could be weakened now and the work
// broken later.
import { withoutTests } from "../checks/judge-tests";
import { ContentStore } from "../contents/store";
import { captureLayer } from "../guards/capture";
import { type Layer, withReports } from "../guards/layer";
import type { Difference } from "../guards/survey";
import type { Guards } from "../plans/facts";
import type { Comparison, Ground } from "./ground";

/** The layers after a PASS on today's files, or undefined if they stay as they are. */
export async function adoptTests(ground: Ground, comparisons: Comparison[]): Promise<Guards["layers"] | undefined> {
  const { call, plan, context } = ground;
  const { services } = call;
  const [sealed, latest] = comparisons;
  if (!sealed) return undefined;
  const store = new ContentStore(context.contents);
  const reports = [...context.reports];
  const today = async (): Promise<Layer> =>
    withReports(store, await captureLayer(services, plan, { earlier: sealed.layer }), reports);
  const withSealed = (layer: Layer): Guards["layers"] => (latest ? [layer, latest.layer] : [layer]);
  const changed = sealed.differences.filter(({ kind }) => kind !== undefined);

  if (changed.length === 0) {
    const unnamed = reports.filter(([id]) => (sealed.inventories[id]?.broken.length ?? 1) > 0);
    return unnamed.length > 0 ? withSealed(withReports(store, sealed.layer, unnamed)) : undefined;
  }
  if (!sealed.hasTests) return [await today()];
  if (changed.every(isHarmlessAddition)) {
    const paths = changed.map(({ path }) => path);
    const layer = await services.workers.run("extendSnapshot", { ...services.scanPlace(), layer: sealed.layer, paths });
    return withSealed(withReports(store, layer, reports));
  }
  const { inventories, differences } = latest ?? sealed;
  const hasNewTests =
    differences.some(
      (difference) => (difference.kind === "test" || difference.kind === "inline") && !difference.sealed,
    ) || reports.some(([id, report]) => withoutTests(report?.tests ?? [], inventories[id]?.tests ?? []).length > 0);
  return hasNewTests ? [sealed.layer, await today()] : undefined;
}

/** A new hook or setting could silence the sealed tests from then on. */
function isHarmlessAddition({ path, kind, sealed, today, replayed }: Difference): boolean {
  if (kind === "inline") return today !== null && replayed === today;
  return sealed ? today !== null && /(^|\/)\.gitignore$/.test(path) : kind === "test" || kind === "support";
}
