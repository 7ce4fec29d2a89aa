import { mkdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { type CheckContext, makeTempFolder } from "../checks/context";
import { relocate, type Variables } from "../guards/environment";
import { readIfPresent } from "../support/files";
import type { Edit } from "./copy";
import { pythonRedirect } from "./python-redirect";

/** Runs `work` in a copy of the context's files with these edits. The copy is gone afterwards. */
export async function inScratchCopy<T>(
  context: CheckContext,
  edits: Edit[],
  work: (copy: CheckContext) => Promise<T>,
): Promise<T> {
  const { root, origin, workers, contents, isolation } = context;
  const folder = makeTempFolder(context, "c");
  try {
    const temporary = join(folder, "t");
    mkdirSync(temporary);
    const copy = await workers.run("makeCopy", { root, folder, contents, edits, owner: isolation.user });
    const env = environmentOfCopy(context.env, { from: root, origin, copy, helpers: folder });
    return await work({
      ...context,
      root: copy,
      env: { ...env, TMPDIR: temporary },
      expected: async () => [],
      reports: new Map(),
    });
  } finally {
    // What this cannot remove goes with the lease's folder.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

interface Move {
  from: string;
  /** Where the project really is, which is what its installed packages name. */
  origin: string;
  copy: string;
  /** A folder for the files that the variables name. */
  helpers: string;
}

/** The variables under which a program works on the copy, and not on what it is a copy of. */
export function environmentOfCopy(original: Variables, { from, origin, copy, helpers }: Move): Variables {
  const python = join(helpers, "python");
  mkdirSync(python, { recursive: true });
  const [file, redirect] = [join(python, "sitecustomize.py"), pythonRedirect(origin, copy)];
  // Another process's check may be reading it.
  if (readIfPresent(file) !== redirect) writeFileSync(file, redirect);
  const env = relocate(original, from, copy);
  return {
    ...env,
    PYTHONPATH: [python, env.PYTHONPATH].filter(Boolean).join(delimiter),
    // The first would point the shared environment at the copy, and the second would mix the two trees' builds.
    UV_NO_SYNC: "1",
    ...(env.CARGO_TARGET_DIR && { CARGO_TARGET_DIR: join(copy, "target") }),
  };
}
