import { basename } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { messageOf } from "../../../shared/errors";
import type { WatcherStatus } from "../../../shared/schemas/doctor";
import { startThread } from "../../base/support/threads";
import { noticeChanges } from "../../state/agents/overview";
import type { Services, Touched, Touches } from "../../state/context/services";
import { Asker } from "./asker";
import { chooseBackend } from "./choose-backend";
import type { WatcherMessage, WatchRequest } from "./protocol";
import { Reassessor } from "./reassessor";

/** A large tree is still being set up when the daemon starts to answer. */
const READY_WAIT_MS = 2000;
const DEGRADED_SCAN_MS = 2000;
const RETRY_AFTER_BURST_MS = 5000;
const RETRY_AFTER_FAILURE_MS = 60_000;
const RECORDS_THAT_MOVE_A_VERDICT = ["plan", "step", "audit", "request", "integrity"];

/** Turns edits into events and keeps the verdict current. When it cannot see everything it says so, and scans. */
export class Monitor implements Touches {
  private readonly current: WatcherStatus = { state: "starting", backend: null, problem: null, last_degraded_at: null };
  private readonly reassessor: Reassessor;
  private worker: Worker | undefined;
  /** Asks the watcher's thread, from when that can answer. */
  private asker: Asker | undefined;
  private scanTimer: NodeJS.Timeout | undefined;
  private retryTimer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(private readonly services: Services) {
    this.reassessor = new Reassessor(services);
  }

  status(): WatcherStatus {
    return { ...this.current };
  }

  async take(): Promise<Touched | undefined> {
    return this.asker?.ask({ kind: "take" });
  }

  async dropIgnored(files: string[]): Promise<string[] | undefined> {
    return this.asker?.ask({ kind: "drop_ignored", files });
  }

  async start(): Promise<void> {
    this.services.events.subscribe(RECORDS_THAT_MOVE_A_VERDICT, () => this.reassessor.request());
    await Promise.race([this.watch(), delay(READY_WAIT_MS, undefined, { ref: false })]);
  }

  /** Stops watching, until `wake`. */
  rest(): void {
    if (this.current.state === "resting") return;
    Object.assign(this.current, { state: "resting", problem: null });
    clearInterval(this.scanTimer);
    clearTimeout(this.retryTimer);
    this.scanTimer = this.retryTimer = undefined;
    void this.dropWorker();
  }

  wake(): void {
    if (this.current.state !== "resting") return;
    this.current.state = "starting";
    void this.watch();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearInterval(this.scanTimer);
    clearTimeout(this.retryTimer);
    await Promise.all([this.dropWorker(), this.reassessor.stop()]);
  }

  /** Starts watching afresh, and resolves once the tree is watched or cannot be. */
  private async watch(): Promise<void> {
    const { root } = this.services.workspace;
    const fileCount = await this.services.workers.run("countFiles", { root }).catch(() => Number.POSITIVE_INFINITY);
    await this.dropWorker();
    if (this.isStopped || this.worker || this.current.state === "resting") return;
    clearTimeout(this.retryTimer);
    this.retryTimer = undefined;
    const request: WatchRequest = { root, backend: chooseBackend(fileCount, process.platform) };
    const worker = startThread("watcher", { workerData: request });
    this.worker = worker;
    this.current.backend = request.backend;
    await new Promise<void>((resolve) => {
      const handle = (message: WatcherMessage): void => {
        if (worker === this.worker && message.kind !== "answer") this.handle(message);
        if (worker === this.worker && message.kind === "ready" && request.backend === "folders")
          this.asker = new Asker(worker);
        if (message.kind === "ready") resolve();
      };
      worker.on("message", handle).on("exit", () => resolve());
      worker.on("error", (error) => handle({ kind: "failed", code: "", message: messageOf(error) }));
    });
  }

  private async dropWorker(): Promise<void> {
    const { worker } = this;
    this.worker = this.asker = undefined;
    await worker?.terminate();
  }

  private handle(message: WatcherMessage): void {
    const { events } = this.services;
    // On "ready" too: watching first and scanning second leaves no edit unseen.
    this.reassessor.request();
    if (message.kind === "changes") {
      for (const change of message.changes) events.publish("file.changed", change);
      if (message.unlisted > 0) events.publish("file.unlisted", { count: message.unlisted });
      noticeChanges(
        this.services,
        message.changes.map(({ path }) => path),
      ).catch((error) => this.services.log.warn({ err: error }, "changes not compared with the claims"));
      // A watcher keeps the ignore rules that it started with.
      if (message.changes.some(({ path }) => basename(path) === ".gitignore")) void this.watch();
    } else if (message.kind === "burst") {
      this.degrade(
        "a burst of changes may have overflowed the kernel's queue, so events may be lost",
        RETRY_AFTER_BURST_MS,
      );
    } else if (message.kind === "failed") {
      const fix = ["ENOSPC", "EMFILE"].includes(message.code) ? " Raise the limits under fs.inotify with sysctl." : "";
      this.degrade(
        `cannot watch the whole workspace, and scans it instead: ${message.message}.${fix}`,
        RETRY_AFTER_FAILURE_MS,
      );
    } else if (!this.retryTimer) {
      if (this.current.state === "degraded") events.publish("watcher.recovered", {});
      clearInterval(this.scanTimer);
      this.scanTimer = undefined;
      Object.assign(this.current, { state: "watching", problem: null });
    }
  }

  private degrade(problem: string, retryMs: number): void {
    if (this.current.state !== "degraded") {
      this.services.log.warn({ problem }, "watcher degraded");
      this.services.events.publish("watcher.degraded", { problem });
    }
    Object.assign(this.current, { state: "degraded", problem, last_degraded_at: new Date().toISOString() });
    this.scanTimer ??= setInterval(() => this.reassessor.request(), DEGRADED_SCAN_MS);
    this.retryTimer ??= setTimeout(() => void this.watch(), retryMs);
  }
}
