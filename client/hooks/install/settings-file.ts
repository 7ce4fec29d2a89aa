import { lstatSync, mkdirSync, readFileSync, rmdirSync, statSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { hasCode, ignoring, messageOf, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { isInside } from "../../../shared/location/root";

export interface SettingsFile {
  path: string;
  /** With its byte order mark, if it has one. Undefined if there is no such file. */
  text: string | undefined;
}

export function readSettingsFile(path: string): SettingsFile {
  try {
    const stats = ignoring(["ENOENT", "ENOTDIR"], () => statSync(path));
    if (!stats && isLink(path)) throw unusable(path, "is a symbolic link to nothing", "Mend or remove the link.");
    if (!stats) return { path, text: undefined };
    if (!stats.isFile()) throw unusable(path, "is not a regular file", "Move it away.");
    if (stats.size > LIMITS.settingsBytes) {
      throw unusable(path, `has ${stats.size} bytes, and the limit is ${LIMITS.settingsBytes}`, "Make it smaller.");
    }
    return { path, text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path)) };
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw unusable(path, "is not UTF-8", "Save it as UTF-8.");
    throw unusable(path, `cannot be read (${messageOf(error)})`, "Check its permissions.");
  }
}

/** Keeps the file's owner and, without `mode`, its mode. It writes through a symbolic link. */
export function writeSettingsFile(path: string, text: string, mode?: number): void {
  changing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, text, { mode });
  });
}

/** Also removes the folders inside `root` that this leaves empty. */
export function removeSettingsFile(path: string, root?: string): void {
  changing(path, () => unlinkSync(path));
  if (root === undefined) return;
  for (let folder = dirname(path); folder !== root && isInside(root, folder); folder = dirname(folder)) {
    ignoring(["ENOTEMPTY", "EEXIST", "ENOTDIR", "EACCES", "EBUSY"], () => rmdirSync(folder));
  }
}

export function isLink(path: string): boolean {
  return ignoring(["ENOENT", "ENOTDIR"], () => lstatSync(path))?.isSymbolicLink() ?? false;
}

export function unusable(place: string, problem: string, fix: string): UserError {
  return new UserError("invalid_settings", `${place}: ${problem}`, `${fix} The file was left as it is.`);
}

function changing(path: string, change: () => void): void {
  try {
    change();
  } catch (error) {
    const hint = `Check that ${dirname(path)} is a folder that you may write to.`;
    throw new UserError("invalid_path", `cannot change ${path}: ${messageOf(error)}`, hint);
  }
}
