// Runs in the copies worker.
import { UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { Edit } from "../../storage/scratch/edits";
import { BlobStore } from "../../storage/workspace/blob-store";
import { toSystemPath, toText } from "../../storage/workspace/names";

/** Stores these files of a folder, and returns the edits that put them into a copy. */
export function storeMergedFiles({
  folder,
  paths,
  contents,
}: {
  folder: string;
  paths: string[];
  contents: string;
}): Edit[] {
  const store = new BlobStore(contents);
  return paths.map((path) => {
    const content = store.putFile(toSystemPath(folder, path));
    if (content) return { path, content };
    throw new UserError(
      "environment_fault",
      `${toText(path)} differs between the worktrees, and has over ${LIMITS.keptFileBytes} bytes`,
    );
  });
}

declare module "../../base/workers/workers" {
  interface Tasks {
    storeMergedFiles: typeof storeMergedFiles;
  }
}
