import { mkdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { type CheckContext, makeTempFolder } from "../checks/context";
import { relocate } from "../guards/environment";
import type { Edit } from "./copy";
import { pythonRedirect } from "./python-redirect";

/** Runs `work` in a copy of the context's files with these edits. The copy is gone afterwards. */
export async function inScratchCopy<T>(
  context: CheckContext,
  edits: Edit[],
  work: (copy: CheckContext) => Promise<T>,
): Promise<T> {
  const { root, workspaceRoot, workers, contents, isolation } = context;
  const folder = makeTempFolder(context, "c");
  try {
    const [temporary, python] = [join(folder, "t"), join(folder, "python")];
    for (const inner of [temporary, python]) mkdirSync(inner);
    const copy = await workers.run("makeCopy", { root, folder, contents, edits, owner: isolation.user });
    writeFileSync(join(python, "sitecustomize.py"), pythonRedirect(workspaceRoot, copy));
    const env = relocate(context.env, root, copy);
    const own = {
      TMPDIR: temporary,
      PYTHONPATH: [python, env.PYTHONPATH].filter(Boolean).join(delimiter),
      // The first would point the shared environment at the copy, and the second would mix the two trees' builds.
      UV_NO_SYNC: "1",
      ...(env.CARGO_TARGET_DIR && { CARGO_TARGET_DIR: join(copy, "target") }),
    };
    return await work({
      ...context,
      root: copy,
      env: { ...env, ...own },
      expected: async () => [],
      reports: new Map(),
    });
  } finally {
    // What this cannot remove goes with the lease's folder.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}
