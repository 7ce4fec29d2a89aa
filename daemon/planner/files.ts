import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ignoring, messageOf, UserError } from "../../shared/errors";

/** Writes these files of the workspace, or removes those with no text, and puts all back if `work` then fails. */
export async function withFiles<T>(
  root: string,
  files: Record<string, string | undefined>,
  work: () => Promise<T>,
): Promise<T> {
  const undo: (() => void)[] = [];
  try {
    for (const [file, text] of Object.entries(files)) replace(root, file, text, undo);
    return await work();
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  }
}

function replace(root: string, file: string, text: string | undefined, undo: (() => void)[]): void {
  const path = join(root, file);
  try {
    let existing = dirname(path);
    while (!existsSync(existing)) existing = dirname(existing);
    if (realpathSync(existing) !== existing) throw new Error("its folder is reached through a symbolic link");
    const made = mkdirSync(dirname(path), { recursive: true });
    if (made !== undefined) undo.push(() => rmSync(dirname(path), { recursive: true, force: true }));
    const earlier = ignoring(["ENOENT"], () => readFileSync(path));
    put(path, text);
    undo.push(() => put(path, earlier));
  } catch (error) {
    const hint = `Make ${dirname(file)} a real folder that you may write to.`;
    throw new UserError("invalid_path", `${file} cannot be written: ${messageOf(error)}`, hint);
  }
}

function put(path: string, content: string | Buffer | undefined): void {
  // Never through a link that has been put in its place.
  rmSync(path, { force: true });
  if (content !== undefined) writeFileSync(path, content, { flag: "wx" });
}
