// Starting and stopping the daemon. A bundle of its own, since most commands do neither.

import { spawn } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { ALLOCATOR_VARIABLES } from "../shared/allocator";
import { hasCode, ignoring, UserError } from "../shared/errors";
import { endFullAuditor } from "../shared/full-auditor";
import { withoutRepositoryVariables } from "../shared/git-variables";
import { BUILD, bundlePath } from "../shared/installation";
import type { Key } from "../shared/key";
import { findParentWorkspaceRoot, listSiblingRoots } from "../shared/location/checkouts";
import type { Environment } from "../shared/location/home";
import { ensureStateDir } from "../shared/location/state-dir";
import { locateWorkspace, stateFiles, type Workspace } from "../shared/location/workspace";
import { tryJson } from "../shared/loose";
import { isAlive, type ProcessId } from "../shared/processes";
import type { Caller, LaunchOptions, LaunchReport } from "../shared/protocol/messages";
import type { MethodName, Params, Result } from "../shared/protocol/methods";
import type { Overrides, SupervisorStatus } from "../shared/protocol/results";
import { Connection } from "./connection";
import { withFileLock } from "./file-lock";

/** How long an outdated daemon gets to finish its calls when `supervisor start` wants its place. */
const IDLE_WAIT_MS = 10_000;
const EXIT_WAIT_MS = 10_000;
const STOP_PATIENCE_SEC = 2;

export interface Target {
  workspace: Workspace;
  env: Environment;
  key: Key | undefined;
  caller: Caller;
}

export interface Stopped {
  /** Undefined if no daemon served the workspace. */
  pid: number | undefined;
  /** The repository's other checkouts, for which that process goes on. */
  stillServing: string[];
}

export async function ensureDaemon(target: Target): Promise<void> {
  if ((await ask(target, "supervisor.status", {}))?.version === BUILD) return;
  await inOrder(target, async () => {
    const running = await ask(target, "supervisor.status", {});
    if (running?.version === BUILD) return;
    if (running) {
      assertCanReplace(target, running);
      const isStopping = async (): Promise<boolean> => (await endDaemon(target, true)) !== undefined;
      if (!(await until(isStopping, IDLE_WAIT_MS))) await endDaemon(target);
    }
    await launch(target, running?.overrides ?? {});
  });
}

/** Has a daemon that serves another checkout of the repository serve this one too. It launches none. */
export async function joinDaemon(target: Target): Promise<void> {
  if (!listSiblings(target).some(recordedDaemon) || (await ask(target, "supervisor.status", {}))) return;
  await inOrder(target, () => join(target));
}

/** Puts this build in the place of a daemon of another, unless that one is at work. */
export function replaceIfIdle(target: Target): Promise<boolean> {
  return inOrder(target, async () => {
    const running = await ask(target, "supervisor.status", {});
    if (!running || running.version === BUILD) return true;
    assertCanReplace(target, running);
    if (!(await endDaemon(target, true))) return false;
    await launch(target, running.overrides);
    return true;
  });
}

/** After a change of key, which a running daemon cannot follow. */
export function restartDaemon(target: Target): Promise<void> {
  return inOrder(target, async () => {
    const running = await ask(target, "supervisor.status", {});
    await endDaemon(target);
    await launch(target, running?.overrides ?? {});
  });
}

export async function stopDaemon(target: Target): Promise<Stopped> {
  // Connecting first means that a sandbox which forbids the socket is reported before anything is touched.
  const connection = await Connection.open(target.workspace);
  connection?.close();
  const stopped = (connection || recordedDaemon(target)) && (await inOrder(target, () => endDaemon(target)));
  await endFullAuditor(target.workspace);
  return stopped ?? { pid: undefined, stillServing: [] };
}

function assertCanReplace({ key }: Target, running: SupervisorStatus): void {
  if (running.external_key_id === (key?.id ?? null)) return;
  throw new UserError(
    "version_mismatch",
    `the daemon is ${running.version}, this client is ${BUILD}, and they have different keys`,
    "With the daemon's key set, run: plan-auditor supervisor start",
  );
}

/** Returns undefined if the daemon was to stop only if idle, and is at work. */
async function endDaemon(target: Target, onlyIfIdle: boolean = false): Promise<Stopped | undefined> {
  const daemon = recordedDaemon(target);
  const answer = await ask(target, "supervisor.stop", { only_if_idle: onlyIfIdle }, STOP_PATIENCE_SEC).catch(
    (error) => {
      // A daemon that is suspended, or has no connection to spare, is ended by a signal.
      if (onlyIfIdle || !hasCode(error, "daemon_silent", "limit_exceeded")) throw error;
      return undefined;
    },
  );
  if (answer && !answer.stopping) return undefined;
  const hasAnswered = answer !== undefined;
  const stillServing = answer?.still_serving ?? [];
  // Without a start time, a pid that nobody has answered for may be another process's by now.
  const isRunning = daemon && isAlive(daemon) && (hasAnswered || daemon.started !== null);
  if (isRunning) {
    const signal = (name: NodeJS.Signals): unknown => ignoring(["ESRCH"], () => process.kill(daemon.pid, name));
    const hasLetGo = (): boolean => stillServing.length > 0 && recordedDaemon(target) === undefined;
    const hasEnded = (): Promise<boolean> => until(() => !isAlive(daemon) || hasLetGo(), EXIT_WAIT_MS);
    if (!hasAnswered) for (const name of ["SIGTERM", "SIGCONT"] as const) signal(name);
    if (!(await hasEnded()) && signal("SIGKILL")) await hasEnded();
  }
  if (recordedDaemon(target)?.pid === daemon?.pid) rmSync(stateFiles(target.workspace).daemonPid, { force: true });
  return { pid: isRunning || hasAnswered ? daemon?.pid : undefined, stillServing };
}

function recordedDaemon({ workspace }: Target): ProcessId | undefined {
  const text = ignoring(["ENOENT", "ENOTDIR"], () => readFileSync(stateFiles(workspace).daemonPid, "utf8"));
  // It is written without waiting for the disk, so a power cut may leave it torn.
  return tryJson(text ?? "") as ProcessId | undefined;
}

async function launch(target: Target, overrides: Overrides): Promise<void> {
  // Only the operator may give overrides, and anyone may ask a daemon to serve.
  if (Object.keys(overrides).length > 0 || !(await join(target))) await spawnDaemon(target, overrides);
}

/** Returns whether the daemon of another checkout now serves this one. One of another build or key will not. */
async function join(target: Target): Promise<boolean> {
  const asked = new Set<number>();
  for (const sibling of listSiblings(target)) {
    const daemon = recordedDaemon(sibling);
    if (!daemon || asked.has(daemon.pid) || !isAlive(daemon)) continue;
    asked.add(daemon.pid);
    const params = { root: target.workspace.root };
    const answer = await ask(sibling, "supervisor.serve", params, STOP_PATIENCE_SEC, target.caller).catch((error) => {
      if (!(error instanceof UserError)) throw error;
    });
    if (answer) return true;
  }
  return false;
}

function listSiblings(target: Target): Target[] {
  const locate = (root: string): Workspace | undefined =>
    ignoring(["state_unavailable"], () => locateWorkspace(root, target.env));
  return listSiblingRoots(target.workspace.root)
    .flatMap((root) => locate(root) ?? [])
    .map((workspace) => ({ ...target, workspace }));
}

function spawnDaemon({ workspace, env }: Target, overrides: Overrides): Promise<void> {
  const options: LaunchOptions = { root: workspace.root, overrides };
  const child = spawn(process.execPath, [bundlePath("daemon"), JSON.stringify(options)], {
    detached: true,
    env: {
      ...ALLOCATOR_VARIABLES,
      ...withoutRepositoryVariables(env),
      PLAN_AUDITOR_AGENT: undefined,
      PLAN_AUDITOR_PASSPHRASE: undefined,
    },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  return new Promise<void>((resolve, reject) => {
    const hint = "See why with: plan-auditor supervisor start --foreground";
    child.on("message", (report: LaunchReport) => (report.ready ? resolve() : reject(UserError.from(report.error))));
    child.on("disconnect", () => reject(new UserError("start_failed", "the daemon ended while it was starting", hint)));
    child.on("error", (error) =>
      reject(new UserError("start_failed", `cannot launch the daemon: ${error.message}`, hint)),
    );
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}

/** Undefined if there is no daemon, or it is on its way out. */
async function ask<M extends MethodName>(
  { workspace }: Target,
  method: M,
  params: Params<M>,
  patienceSec?: number,
  caller: Caller = {},
): Promise<Result<M> | undefined> {
  const connection = await Connection.open(workspace, { patienceSec });
  try {
    return await connection?.request(method, params, caller);
  } catch (error) {
    if (hasCode(error, "daemon_stopping", "daemon_lost")) return undefined;
    throw error;
  } finally {
    connection?.close();
  }
}

/** The lock only orders callers, in all of a repository's checkouts. What keeps the daemon single is a lock of its own. */
function inOrder<T>({ workspace, env }: Target, work: () => Promise<T>): Promise<T> {
  const parent = findParentWorkspaceRoot(workspace.root);
  const main = (parent && ignoring(["state_unavailable"], () => locateWorkspace(parent, env))) || workspace;
  for (const each of [workspace, main]) ensureStateDir(each);
  return withFileLock(stateFiles(main).lifecycleLock, work);
}

async function until(isDone: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  for (const deadline = performance.now() + timeoutMs; performance.now() < deadline; await delay(10)) {
    if (await isDone()) return true;
  }
  return false;
}
