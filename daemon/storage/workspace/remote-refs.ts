// Reads remote-tracking refs from git's files. Hooks do so around every command, which is too often to start git.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findGitFolders, type GitFolders } from "../../../shared/location/checkouts";
import { readGitLine } from "./git";
import { GONE } from "./names";

export const REMOTE_REFS = "refs/remotes/";
const OBJECT_ID = /^[0-9a-f]{40,64}$/;

/** Returns git's folders, or undefined outside a repository and in one that has no remote. */
export function findFoldersWithRemotes(root: string): GitFolders | undefined {
  const folders = findGitFolders(root);
  if (!folders) return undefined;
  const { common } = folders;
  const hasRemotes = existsSync(join(common, REMOTE_REFS)) || /\[remote\b/i.test(readGitFile(common, "config"));
  return hasRemotes ? folders : undefined;
}

/** Returns the text of one of git's files, which is empty if there is none. */
export function readGitFile(folder: string, name: string): string {
  return ignoring([...GONE, "EISDIR", "EACCES"], () => readFileSync(join(folder, name), "utf8")) ?? "";
}

/** The remote-tracking refs at one moment. */
export class RemoteRefs {
  private packed: Map<string, string> | undefined;

  constructor(private readonly common: string) {}

  /** Returns the ref's commit. A symbolic ref has none: it would follow a branch that anybody can commit to. */
  readTip(ref: string): string | null {
    const value = this.readValue(ref);
    return OBJECT_ID.test(value) ? value : null;
  }

  /** Returns the ref that a symbolic ref points to. */
  readTarget(ref: string): string | undefined {
    return /^ref: (.+)$/.exec(this.readValue(ref))?.[1];
  }

  /** Lists the full names of the refs that begin with `prefix`, which ends in a slash. */
  list(prefix: string = REMOTE_REFS): string[] {
    const loose = ignoring(GONE, () => readdirSync(join(this.common, prefix), { recursive: true, encoding: "utf8" }));
    const names = new Set([...(loose ?? []).map((name) => prefix + name), ...this.readPacked().keys()]);
    return [...names].filter((ref) => ref.startsWith(prefix) && !ref.endsWith(".lock") && this.readTip(ref));
  }

  private readValue(ref: string): string {
    const stats = ignoring(GONE, () => lstatSync(join(this.common, ref), { throwIfNoEntry: false }));
    if (stats && !stats.isDirectory()) return stats.isFile() ? readGitFile(this.common, ref).trim() : "";
    return this.readPacked().get(ref) ?? "";
  }

  private readPacked(): Map<string, string> {
    if (this.packed) return this.packed;
    // Only git can read a reftable, so it is asked for the same lines.
    const format = "--format=%(if)%(symref)%(then)ref: %(symref)%(else)%(objectname)%(end) %(refname)";
    const text = existsSync(join(this.common, "reftable"))
      ? (readGitLine(this.common, "--git-dir=.", "for-each-ref", format, REMOTE_REFS) ?? "")
      : readGitFile(this.common, "packed-refs");
    const lines = [...text.matchAll(/^(.+) (refs\/remotes\/\S+)$/gm)];
    this.packed = new Map(lines.map(([, value = "", ref = ""]) => [ref, value]));
    return this.packed;
  }
}
