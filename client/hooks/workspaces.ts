// Which workspace an event is for. An agent that changes its folder must not walk out of its supervision.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { ignoring } from "../../shared/errors";
import { type Environment, stateHome } from "../../shared/location/home";
import { shortHash } from "../../shared/location/identity";
import { CONTROL_DIR, findRoot, isDirectory, isInside, isLinkedWorktree } from "../../shared/location/root";
import { locateWorkspace, stateFiles } from "../../shared/location/workspace";
import type { Reading } from "./adapter";

const FORGET_SESSION_AFTER_MS = 30 * 86_400_000;
/** Without a note of its session, a hook still finds the workspace in every usual case. */
const UNUSABLE = ["ENOENT", "ENOTDIR", "EISDIR", "EACCES", "EPERM", "EROFS", "ENOSPC", "EEXIST"];

export interface Placement {
  /** The workspace, whatever the payload says. */
  dir: string | undefined;
  /** The same, for a hook that the host runs in every project: it does nothing in the others. */
  within: string | undefined;
}

/** The session's workspace, and before it the worktree that the agent has entered, if any. */
export function workspacesFor(reading: Reading, placement: Placement, env: Environment): string[] {
  const note = reading.session && join(stateHome(env), "sessions", shortHash(reading.session.slice(0, 1000)));
  const remembered = note ? ignoring(UNUSABLE, () => readFileSync(note, "utf8")) : undefined;
  const home = homeOfSession(reading, placement, remembered, env);
  if (home === undefined) return [];
  if (note) ignoring(UNUSABLE, () => updateNote(note, reading, home === remembered ? undefined : home));
  const current = reading.cwd === home ? home : rootAround(reading.cwd, env);
  return current && current !== home && isLinkedWorktree(current) && isSupervised(current, env)
    ? [current, home]
    : [home];
}

function homeOfSession(
  { projectDir, cwd }: Reading,
  { dir, within }: Placement,
  remembered: string | undefined,
  env: Environment,
): string | undefined {
  if (dir !== undefined) return findRoot(dir, process.cwd(), env);
  if (within !== undefined) {
    const isHere = (folder: string | undefined): boolean =>
      isFolder(folder) && isInside(realpathSync.native(within), realpathSync.native(folder));
    return isFolder(within) && [projectDir ?? cwd, remembered].some(isHere) ? realpathSync.native(within) : undefined;
  }
  const opened = rootAround(projectDir, env);
  if (opened && isSupervised(opened, env)) return opened;
  if (isFolder(remembered)) return remembered;
  const around = [opened, rootAround(cwd, env), rootAround(process.cwd(), env)].filter((root) => root !== undefined);
  return around.find((root) => isSupervised(root, env)) ?? around[0];
}

function updateNote(note: string, { event, subagent }: Reading, newHome: string | undefined): void {
  if (event.kind === "end" && subagent === undefined) rmSync(note, { force: true });
  else if (newHome !== undefined) {
    const folder = dirname(note);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(note, newHome);
    // A host that is killed reports no end.
    for (const other of readdirSync(folder).map((name) => join(folder, name)))
      if (Date.now() - statSync(other).mtimeMs > FORGET_SESSION_AFTER_MS) rmSync(other);
  }
}

function rootAround(folder: string | undefined, env: Environment): string | undefined {
  return isFolder(folder) ? findRoot(undefined, folder, env) : undefined;
}

function isFolder(path: string | undefined): path is string {
  return path !== undefined && isAbsolute(path) && !path.includes("\0") && isDirectory(path);
}

function isSupervised(root: string, env: Environment): boolean {
  if (isDirectory(join(root, CONTROL_DIR))) return true;
  return ignoring(["state_unavailable"], () => existsSync(stateFiles(locateWorkspace(root, env)).ledger)) ?? false;
}
