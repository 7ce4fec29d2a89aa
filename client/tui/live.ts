import type { Client, Subscription } from "../client";

const POLL_MS = 2000;
/** An agent's heartbeat or silence sends no event. */
const LIVE_POLL_MS = 5000;
const MIN_REST_MS = 150;
/** A refresh may scan the files. Resting this many times as long as it took bounds its share of a core. */
const REST_FACTOR = { afterEvent: 4, betweenPolls: 20 };

/** Runs `refresh`, one at a time: after the daemon's events if there is one, else by the clock. It starts no daemon. */
export class Live {
  private subscription: Subscription | undefined;
  private last: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isRunning = false;
  private hasNews = false;
  private isClosed = false;
  private endedAt = 0;
  private tookMs = 0;

  /** `refresh` must not reject. */
  constructor(
    private readonly client: Client,
    private readonly refresh: () => Promise<void>,
  ) {}

  get hasDaemon(): boolean {
    return this.subscription !== undefined;
  }

  /** Resolves after a refresh that began later than this call. */
  now(): Promise<void> {
    this.next ??= this.last.then(() => this.run());
    this.last = this.next;
    return this.next;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    await this.last;
    this.subscription?.close();
  }

  private async run(): Promise<void> {
    this.next = undefined;
    if (this.isClosed) return;
    clearTimeout(this.timer);
    this.isRunning = true;
    this.subscription ??= await this.subscribe();
    this.hasNews = false;
    const startedAt = performance.now();
    await this.refresh();
    this.endedAt = performance.now();
    this.tookMs = this.endedAt - startedAt;
    this.isRunning = false;
    this.schedule();
  }

  private schedule(): void {
    if (this.isRunning || this.isClosed) return;
    const restMs = this.hasNews
      ? Math.max(MIN_REST_MS, this.tookMs * REST_FACTOR.afterEvent)
      : Math.max(this.hasDaemon ? LIVE_POLL_MS : POLL_MS, this.tookMs * REST_FACTOR.betweenPolls);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.now(), Math.max(0, this.endedAt + restMs - performance.now()));
  }

  private noteNews(): void {
    if (this.hasNews) return;
    this.hasNews = true;
    this.schedule();
  }

  private async subscribe(): Promise<Subscription | undefined> {
    try {
      const subscription = await this.client.subscribe(() => this.noteNews());
      void subscription.ended.then(() => {
        this.subscription = undefined;
        this.noteNews();
      });
      return subscription;
    } catch {
      // If more is wrong than that there is no daemon, the refresh says so.
      return undefined;
    }
  }
}
