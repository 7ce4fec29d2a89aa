// Small files in the state folder that say which repositories the user's own hooks act in. Such a hook runs in every
// project, so it must find that out at once, and from nothing that could come with a clone.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Host } from "../choices";
import { ignoring } from "../errors";
import { findCheckoutTop, findOwningGitFolder } from "./checkouts";
import { shortHash, workspaceId } from "./identity";
import { stateUnavailable } from "./state-dir";

/**
 * `sealed` holds BY_PERSON or BY_AGENT. A host's mark says that `hooks install` ran, and holds the workspace's path if
 * the hooks in the user's own settings are a part of that installation.
 */
export type Mark = "sealed" | "uninstalled" | Host;

export const BY_PERSON = "person";
export const BY_AGENT = "agent";

/** The marks that a workspace shares with its like in each worktree. They follow a move. */
export class Marks {
  readonly folder: string;

  /** `home` is the state folder. */
  constructor(root: string, home: string) {
    const top = findCheckoutTop(root) ?? root;
    const id = workspaceId(findOwningGitFolder(top) ?? top, locateAll(home));
    this.folder = join(locateAll(home), top === root ? id : `${id}-${shortHash(relative(top, root))}`);
  }

  read(mark: Mark): string | undefined {
    return readMark(this.folder, mark);
  }

  /** Removes the mark if `text` is undefined. Returns whether that changed anything. */
  set(mark: Mark, text: string | undefined): boolean {
    if (this.read(mark) === text) return false;
    const file = join(this.folder, mark);
    try {
      if (text === undefined) rmSync(file, { force: true });
      else {
        mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        writeFileSync(file, text, { mode: 0o600, flush: true });
      }
      return true;
    } catch (error) {
      throw stateUnavailable(dirname(this.folder), error);
    }
  }
}

/** Lists what this mark holds in each repository that has it. */
export function listMarks(home: string, mark: Mark): string[] {
  const names = ignoring(["ENOENT"], () => readdirSync(locateAll(home))) ?? [];
  return names.flatMap((name) => readMark(join(locateAll(home), name), mark) ?? []);
}

function locateAll(home: string): string {
  return join(home, "repositories");
}

function readMark(folder: string, mark: Mark): string | undefined {
  const file = join(folder, mark);
  // Most are absent, and a read that throws is slow.
  return existsSync(file) ? ignoring(["ENOENT", "EACCES"], () => readFileSync(file, "utf8")) : undefined;
}
