// Lays merged files out in a scratch copy, and gives the context in which checks run there.
import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { UserError } from "../../../shared/errors";
import type { CheckContext } from "../../proof/checks/context";
import { withScratchCopy } from "../../proof/checks/scratch";
import type { Edit } from "../../storage/scratch/edits";
import { captureFiles } from "./capture";
import type { Checkout } from "./checkouts";
import { listDifferences } from "./source";
import type { Workbench } from "./workbench";

const MAX_TRIES = 3;

/** Runs `work` in a copy of `source` that has the files of the commit `merge`. `context` is that of the source. */
export async function withMergedCopy<T extends object>(
  bench: Workbench,
  { source, merge, context }: { source: Checkout; merge: string; context: CheckContext },
  work: (copy: CheckContext) => Promise<T>,
): Promise<T> {
  const { top } = source;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const { commit } = await captureFiles(bench, source);
    const edits = await listEdits(bench, context, commit, merge);
    // From the top, since the worktrees may also differ beside a workspace that lies in a subfolder.
    const result = await withScratchCopy({ ...context, root: top, origin: top }, edits, async (copy) => {
      // An agent may be at work in the source, and the edits fit only the files that they were worked out for.
      if ((await captureFiles(bench, source)).commit !== commit) return undefined;
      const root = join(copy.root, relative(top, source.root));
      await context.workers.run("removeBytecode", { root });
      // The copy stands for the workspace, so code that is loaded from any real checkout is foreign, the source's too.
      return work({ ...copy, root, workspaceRoot: root, origin: source.root, env: { ...copy.env, PWD: root } });
    });
    if (result) return result;
  }
  throw new UserError("environment_fault", `the files of ${source.name} kept changing while they were copied`);
}

/** Has git write the files that differ, so that they get the line endings and filters of a checkout. */
async function listEdits(bench: Workbench, context: CheckContext, from: string, to: string): Promise<Edit[]> {
  const differences = await listDifferences(bench, from, to);
  const removals = differences.flatMap(({ path, isRemoved }) => (isRemoved ? { path, content: null } : []));
  const paths = differences.flatMap(({ path, isRemoved }) => (isRemoved ? [] : path));
  if (paths.length === 0) return removals;
  const place = { top: bench.createPath(), index: bench.createPath() };
  mkdirSync(place.top);
  await bench.read(place, "read-tree", "--no-recurse-submodules", to);
  await bench.read({ ...place, input: `${paths.join("\0")}\0` }, "checkout-index", "--force", "-z", "--stdin");
  const request = { folder: place.top, paths, contents: context.contents };
  return [...removals, ...(await context.workers.run("storeMergedFiles", request))];
}
