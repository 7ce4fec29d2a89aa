import { lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../errors";
import { type Environment, stateHome } from "./home";
import { shortHash, workspaceId } from "./identity";
import { isInside } from "./root";

/** macOS allows 104 bytes with the final NUL, and Node 20 silently cuts a longer path. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface Workspace {
  /** The real path of the root folder. */
  root: string;
  id: string;
  stateDir: string;
  socket: string;
}

export function locateWorkspace(root: string, env: Environment): Workspace {
  const home = stateHome(env);
  if (isInside(root, home)) {
    throw new UserError(
      "state_unavailable",
      `the state folder ${home} lies inside the workspace ${root}, where agents could edit it`,
      "Run this in a project's folder, or set PLAN_AUDITOR_HOME to a folder outside the workspace.",
    );
  }
  const workspacesDir = join(home, "workspaces");
  const id = workspaceId(root, workspacesDir);
  const stateDir = join(workspacesDir, id);
  return { root, id, stateDir, socket: socketPath(`${root}\0${stateDir}`, env) };
}

/** The folder that holds this workspace's state, and every other's. */
export function stateHomeOf({ stateDir }: Workspace): string {
  return dirname(dirname(stateDir));
}

function socketPath(identity: string, env: Environment): string {
  // Not os.tmpdir(): agents' sandboxes give every session its own TMPDIR.
  const folder = resolve(env.PLAN_AUDITOR_SOCKET_DIR || `/tmp/plan-auditor-${process.getuid?.()}`);
  const path = join(folder, `${shortHash(identity)}.sock`);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  throw new UserError(
    "socket_unavailable",
    `the socket path ${path} is longer than ${MAX_SOCKET_PATH_BYTES} bytes`,
    "Set PLAN_AUDITOR_SOCKET_DIR to a shorter path, or unset it.",
  );
}

/** Requests carry the caller's environment, so both ends insist that nobody else can reach the socket. */
export function assertPrivateSocketDir(folder: string): void {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats || (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0)) return;
  throw new UserError(
    "socket_unavailable",
    `the socket folder ${folder} must be a real folder that you own, with mode 0700`,
    "Run chmod 700 on it, or set PLAN_AUDITOR_SOCKET_DIR to a private folder.",
  );
}

export interface StateFiles {
  ledger: string;
  head: string;
  archive: string;
  damage: string;
  key: string;
  passphrase: string;
  retired: string;
  fileCache: string;
  gitStatus: string;
  manifests: string;
  lastRuns: string;
  contents: string;
  images: string;
  changes: string;
  pruned: string;
  sandboxes: string;
  worktrees: string;
  restored: string;
  web: string;
  assessment: string;
  log: string;
  previousLog: string;
  daemonLock: string;
  daemonPid: string;
  lifecycleLock: string;
  snapshots: string;
  snapshotsLock: string;
}

export function stateFiles({ stateDir }: Pick<Workspace, "stateDir">): StateFiles {
  const at = (name: string): string => join(stateDir, name);
  return {
    ledger: at("ledger.db"),
    head: at("head.json"),
    archive: at("archive"),
    damage: at("damage.txt"),
    key: at("key"),
    passphrase: at("passphrase.json"),
    retired: at("retired"),
    fileCache: at("file-cache"),
    gitStatus: at("git-status.json"),
    manifests: at("manifests"),
    lastRuns: at("last-runs"),
    contents: at("contents"),
    images: at("images"),
    changes: at("changes"),
    pruned: at("pruned"),
    sandboxes: at("sandboxes"),
    worktrees: at("worktrees"),
    restored: at("restored.json"),
    web: at("web.json"),
    assessment: at("assessment.json"),
    log: at("supervisor.log"),
    previousLog: at("supervisor.log.1"),
    daemonLock: at("daemon.lock"),
    daemonPid: at("daemon.json"),
    lifecycleLock: at("lifecycle.lock"),
    snapshots: at("snapshots"),
    snapshotsLock: at("snapshots.lock"),
  };
}
