// All that the daemon keeps for one workspace: its lock, socket, watcher, web app and chores.
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ignoring, UserError } from "../../../shared/errors";
import { BUILD, isStillInstalled } from "../../../shared/installation";
import { externalKey } from "../../../shared/key";
import { workspaceId } from "../../../shared/location/identity";
import { ensureStateDir, stateUnavailable } from "../../../shared/location/state-dir";
import { locateWorkspace, stateFiles, type Workspace } from "../../../shared/location/workspace";
import type { LaunchOptions } from "../../../shared/protocol/messages";
import { connectToDaemon } from "../../../shared/protocol/socket";
import { secretsIn } from "../../base/process/redact";
import { DaemonLock } from "../../base/support/lock";
import { recordDaemon } from "../../state/context/daemon-record";
import { forgetServed, noteServed } from "../../state/context/other-workspace";
import { Services } from "../../state/context/services";
import { findParentWorkspace } from "../../storage/workspace/parent";
import { forgetWithdrawals } from "../hooks/tickets";
import { dispatchMethod } from "../methods/dispatch";
import { LossWatch } from "../watcher/loss-watch";
import { Monitor } from "../watcher/monitor";
import { WebApp } from "../web/web-app";
import { type DaemonLog, openLog } from "./log";
import { Rest } from "./rest";
import { Server } from "./server";
import { Upkeep } from "./upkeep";

/** How long a daemon that holds the lock and does not answer gets to finish starting or stopping. */
const LOCK_WAIT_MS = 10_000;

/** What a served workspace may ask of the daemon's process. */
export interface Neighbours {
  serve(root: string): Promise<void>;
  /** Lists the roots that it would go on serving if this one were stopped. */
  listOthers(asker: ServedWorkspace): string[];
}

export class ServedWorkspace {
  /** Resolves once everything has been let go of. */
  readonly stopped: Promise<void>;
  readonly rest: Rest;
  readonly isWorktree: boolean;
  private markStopped: () => void = () => {};
  isStopping = false;
  private readonly server: Server;
  private readonly monitor: Monitor;
  private readonly lossWatch: LossWatch;
  private readonly upkeep: Upkeep;
  private readonly web: WebApp;

  /** Starts serving, and resolves when the socket answers. Returns undefined if another daemon's does. */
  static async start({ root, overrides }: LaunchOptions, daemon: Neighbours): Promise<ServedWorkspace | undefined> {
    const workspace = locateWorkspace(root, process.env);
    const key = externalKey(process.env, root);
    ensureStateDir(workspace);
    const lock = await acquireLock(workspace);
    if (!lock) return undefined;
    const logFile = openLog(stateFiles(workspace).log, [...secretsIn(process.env), key?.bytes.toString() ?? ""]);
    const services = new Services(workspace, key, { log: logFile.log, overrides });
    const served = new ServedWorkspace(services, lock, logFile, daemon);
    await served.open().catch(async (error) => {
      await served.crash(error);
      throw error;
    });
    return served;
  }

  private constructor(
    readonly services: Services,
    private readonly lock: DaemonLock,
    private readonly logFile: DaemonLog,
    private readonly daemon: Neighbours,
  ) {
    this.server = new Server(
      services,
      () => this.stopIfDisplaced(),
      (request) => this.rest.noteRequest(request),
    );
    this.isWorktree = findParentWorkspace(services.workspace) !== undefined;
    this.web = new WebApp(services, dispatchMethod);
    this.monitor = new Monitor(services);
    this.rest = new Rest(services, this.monitor, () => this.server.isInUse || this.web.isBusy);
    this.lossWatch = new LossWatch(services);
    this.upkeep = new Upkeep(services, () => this.checkSurroundings());
    this.stopped = new Promise((resolve) => {
      this.markStopped = resolve;
    });
  }

  async stop(reason: string): Promise<void> {
    if (this.isStopping) return this.stopped;
    this.isStopping = true;
    const { services } = this;
    services.log.info({ reason }, "stopping");
    forgetServed(services);
    services.events.publish("supervisor.stopping", { reason });
    const isStateOurs = this.lock.isInPlace();
    if (!isStateOurs) services.requireOwnLedger().abandon();
    await Promise.all([this.server.close(), this.web.stop(), this.monitor.stop(), this.lossWatch.stop()]);
    await Promise.all([this.upkeep.stop(), this.rest.stop()]);
    await services.close();
    if (isStateOurs) rmSync(services.ledger.files.daemonPid, { force: true });
    await this.logFile.close();
    this.lock.release();
    this.markStopped();
  }

  crash(error: unknown): Promise<void> {
    this.services.log.error({ err: error }, "cannot go on");
    return this.stop("error");
  }

  private async open(): Promise<void> {
    const { services } = this;
    services.readSettings();
    // A ledger that is damaged or too new is for doctor to report. With the wrong key the daemon could serve nobody.
    ignoring(["ledger_damaged", "ledger_too_new"], () => services.ledger.state());
    services.daemon = {
      startedAt: new Date().toISOString(),
      watcher: () => this.monitor.status(),
      touches: this.monitor,
      web: this.web,
      serve: (root) => this.daemon.serve(root),
      listOthers: () => this.daemon.listOthers(this),
      requestStop: (onlyIfIdle) => {
        if (onlyIfIdle && (this.server.isBusy || this.web.isBusy)) return false;
        setImmediate(() => void this.stop("requested"));
        return true;
      },
    };
    // So that the daemon never keeps a folder in use.
    process.chdir("/");
    recordDaemon(services);
    forgetWithdrawals(services.workspace);
    await this.monitor.start();
    this.lossWatch.start();
    await this.web.resume();
    await this.server.listen();
    this.upkeep.start();
    noteServed(services);
    services.log.info({ workspace: services.workspace.root, version: BUILD }, "started");
  }

  private async checkSurroundings(): Promise<void> {
    this.stopIfDisplaced();
    if (!isStillInstalled() && !this.server.isBusy) void this.stop("its Node or its package is gone");
    if (!this.isStopping && !this.server.isReachable()) await this.server.listen();
    this.server.showLife();
  }

  stopIfDisplaced(): void {
    const { root, id, stateDir } = this.services.workspace;
    if (ignoring(["ENOENT", "ENOTDIR"], () => workspaceId(root, dirname(stateDir))) !== id)
      void this.stop("the workspace is gone");
    else if (!this.lock.isInPlace()) void this.stop("the state folder is gone");
  }
}

async function acquireLock(workspace: Workspace): Promise<DaemonLock | undefined> {
  for (const deadline = performance.now() + LOCK_WAIT_MS; performance.now() < deadline; await delay(20)) {
    try {
      const lock = DaemonLock.tryAcquire(stateFiles(workspace).daemonLock);
      if (lock) return lock;
    } catch (error) {
      throw error instanceof UserError ? error : stateUnavailable(workspace.stateDir, error);
    }
    const other = await connectToDaemon(workspace);
    other?.destroy();
    if (other) return undefined;
  }
  throw new UserError(
    "start_failed",
    `another daemon holds this workspace, and does not answer on ${workspace.socket}`,
    "Check that PLAN_AUDITOR_SOCKET_DIR is the same for every caller, or end that daemon: plan-auditor supervisor stop",
  );
}
