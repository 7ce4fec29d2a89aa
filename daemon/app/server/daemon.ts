// One process serves a repository's checkouts, each on a socket of its own. It ends with the last of them.
import type { LaunchOptions } from "../../../shared/protocol/messages";
import { TICK_MS } from "../../state/context/clock";
import { chooseResting } from "./rest";
import { type Neighbours, ServedWorkspace } from "./served-workspace";

export class Daemon implements Neighbours {
  /** Resolves once everything has been let go of. */
  readonly stopped: Promise<void>;
  private markStopped: () => void = () => {};
  private readonly served = new Set<ServedWorkspace>();
  private starting = 0;
  private isStopping = false;
  /** Whoever runs the daemon in the foreground, such as systemd, expects it to end with this workspace. */
  private leader: ServedWorkspace | undefined;
  private readonly timer = setInterval(() => this.restIdleWorktrees(), TICK_MS).unref();

  /** Starts the daemon, and resolves when its socket answers. Returns undefined if another daemon's does. */
  static async start(options: LaunchOptions, isForeground: boolean): Promise<Daemon | undefined> {
    const daemon = new Daemon();
    const first = await daemon.add(options);
    if (isForeground) daemon.leader = first;
    return first && daemon;
  }

  private constructor() {
    this.stopped = new Promise((resolve) => {
      this.markStopped = resolve;
    });
  }

  async serve(root: string): Promise<void> {
    await this.add({ root, overrides: {} });
  }

  listOthers(asker: ServedWorkspace): string[] {
    for (const each of this.served) each.stopIfDisplaced();
    const others = asker === this.leader ? [] : [...this.served].filter((each) => each !== asker && !each.isStopping);
    return others.map(({ services }) => services.workspace.root);
  }

  stop(reason: string): Promise<void> {
    return this.stopEach((each) => each.stop(reason));
  }

  crash(error: unknown): Promise<void> {
    return this.stopEach((each) => each.crash(error));
  }

  private stopEach(stop: (each: ServedWorkspace) => Promise<void>): Promise<void> {
    this.isStopping = true;
    return Promise.all([...this.served].map(stop)).then(() => this.stopped);
  }

  private async add(options: LaunchOptions): Promise<ServedWorkspace | undefined> {
    this.starting++;
    try {
      const added = await ServedWorkspace.start(options, this);
      if (!added) return undefined;
      this.served.add(added);
      void added.stopped.then(() => this.remove(added));
      if (this.isStopping) void added.stop("the daemon is stopping");
      return added;
    } finally {
      this.starting--;
      this.endIfEmpty();
    }
  }

  private remove(ended: ServedWorkspace): void {
    this.served.delete(ended);
    if (ended === this.leader) void this.stop("the workspace that it was started for has stopped");
    this.endIfEmpty();
  }

  private endIfEmpty(): void {
    if (this.served.size > 0 || this.starting > 0) return;
    clearInterval(this.timer);
    this.markStopped();
  }

  private restIdleWorktrees(): void {
    const worktrees = [...this.served].filter((each) => each.isWorktree && !each.isStopping);
    const rests = worktrees.map(({ rest }) => rest);
    for (const rest of chooseResting(rests, performance.now())) rest.begin();
    // One at a time, so that they never add up.
    if (!rests.some(({ isScanning }) => isScanning)) rests.find(({ isScanDue }) => isScanDue)?.scan();
  }
}
