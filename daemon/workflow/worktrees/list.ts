import { basename } from "node:path";
import { UserError } from "../../../shared/errors";
import type { WorktreeInfo, WorktreeList } from "../../../shared/protocol/worktrees";
import { nameSome } from "../../../shared/text";
import type { Call } from "../../state/context/call";
import { toText } from "../../storage/workspace/names";
import { type Capture, captureFiles } from "./capture";
import { type Checkout, readCheckouts } from "./checkouts";
import { listConflicts, listUnrelated, Merger, mapFewAtOnce, type Pair } from "./merger";
import { describeSetup } from "./setup-state";
import { findUpstreamRef, measureDistance, readStandings, type Standing } from "./standing";
import { withWorkbench } from "./workbench";

interface Comparison {
  captures: Capture[];
  pairs: Pair[];
  warnings: string[];
}

/** Describes every checkout, and the pairs that would conflict. What cannot be read is a warning, never an error. */
export async function listWorktrees(call: Call): Promise<WorktreeList> {
  const { root } = call.services.workspace;
  const { present, missing } = await readCheckouts(call.services.workspace);
  const checkouts = present.length > 0 ? present : [toPlainFolder(root)];
  const ref = findUpstreamRef(call.services);
  const [standings, distances, { captures, pairs, warnings }] = await Promise.all([
    readStandings(call, checkouts),
    mapFewAtOnce(checkouts, (checkout) => measureDistance(checkout, ref)),
    compareCheckouts(call, present),
  ]);
  const setups = await mapFewAtOnce(checkouts, (checkout) => describeSetup(call.services, checkout));
  const worktrees = checkouts.map(
    (checkout, at): WorktreeInfo => ({
      name: checkout.name,
      path: checkout.top,
      branch: checkout.branch,
      head: checkout.head,
      is_main: checkout.isMain,
      is_current: checkout.root === root,
      is_locked: checkout.isLocked,
      operation: checkout.operation,
      ...(standings[at] as Standing),
      upstream: distances[at] ?? null,
      uncommitted: captures.find((capture) => capture.checkout === checkout)?.uncommitted ?? null,
    }),
  );
  return {
    worktrees,
    conflicts: listConflicts(pairs),
    warnings: [...missing.map(describeMissing), ...setups.flat(), ...warnings],
  };
}

export function describeMissing(path: string): string {
  return `the worktree at ${path} is gone, and is left out; git worktree prune forgets it, unless it is locked`;
}

async function compareCheckouts({ signal }: Call, checkouts: Checkout[]): Promise<Comparison> {
  const [home] = checkouts;
  const warnings: string[] = [];
  if (!home) return { captures: [], pairs: [], warnings };
  const warn = (subject: string) => (error: unknown) => {
    if (!(error instanceof UserError) || signal.aborted) throw error;
    warnings.push(`${subject}: ${error.message}`);
    return [];
  };
  return withWorkbench(home, { signal }, async (bench) => {
    const capture = (checkout: Checkout): Promise<Capture | never[]> =>
      captureFiles(bench, checkout).catch(warn(`${checkout.name} was not compared`));
    const captures = (await mapFewAtOnce(checkouts, capture)).flat();
    const pairs = await new Merger(bench).mergePairs(captures).catch(warn("conflicts were not looked for"));
    const large = captures.length > 1 ? captures.filter(({ leftOut }) => leftOut.length > 0) : [];
    const gaps = [...listUnrelated(captures, pairs).map(describeUnrelated), ...large.map(describeLeftOut)];
    return { captures, pairs, warnings: [...warnings, ...gaps] };
  });
}

export function describeUnrelated({ sides: [first, other] }: Pair): string {
  return `${other.checkout.name} shares no commit with ${first.checkout.name}, so the two cannot be merged`;
}

export function describeLeftOut({ checkout, leftOut }: Capture): string {
  return `${checkout.name} has uncommitted work that is too large to merge, or lies inside a submodule: ${nameSome(leftOut.map(toText))}`;
}

function toPlainFolder(root: string): Checkout {
  const withoutGit = { gitFolder: "", branch: null, head: null, operation: null, isLocked: false };
  return { name: basename(root), top: root, root, isMain: true, ...withoutGit };
}
