import { readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { ignoring } from "../../shared/errors";
import { putFile, writingControlFile } from "../documents/write";

/** Writes these files of the workspace, or removes those with no text, and puts all back if `work` then fails. */
export async function withFiles<T>(
  root: string,
  files: Record<string, string | undefined>,
  work: () => Promise<T>,
): Promise<T> {
  const undo: (() => void)[] = [];
  try {
    for (const [file, text] of Object.entries(files))
      writingControlFile(root, file, (path, isNewFolder) => {
        if (isNewFolder) undo.push(() => rmSync(dirname(path), { recursive: true, force: true }));
        const earlier = ignoring(["ENOENT"], () => readFileSync(path));
        putFile(path, text);
        undo.push(() => putFile(path, earlier));
      });
    return await work();
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  }
}
