// An idle worktree rests: it gives up its watcher, its threads and its file index, which are most of what it costs.
// No answer depends on those, so resting costs only the time of the next scan.
import { fieldOf } from "../../../shared/loose";
import type { Services } from "../../state/context/services";
import { updateJournal } from "../../state/journal/settle";
import type { Monitor } from "../watcher/monitor";
import type { Request } from "./requests";

const IDLE_BETWEEN_TURNS_MS = 4000;
/** An agent in mid-turn is only thinking. */
const IDLE_IN_A_TURN_MS = 60_000;
/** Scans save what the person edits meanwhile. They take at most a five-hundredth of the time. */
const MIN_SCAN_PAUSE_MS = 60_000;
const SCAN_PAUSE_FACTOR = 500;
const WAKING_METHODS = /^(agents\.(register|heartbeat|claim)|events\.subscribe|ui\.open|supervisor\.configure)$/;
const WAKING_EVENTS: unknown[] = ["start", "read", "edit", "shell"];
const TURN_BOUNDS: unknown[] = ["prompt", "stop", "end"];
const BETWEEN_TURNS: unknown[] = ["start", "stop", "end"];

export interface Restable {
  /** When it was last woken, and when it counts as idle, by `performance.now()`. */
  usedAt: number;
  idleAt: number;
  isInUse(): boolean;
}

/** Returns those that are idle. The last used one never rests, since it is the likeliest to be used next. */
export function chooseResting<T extends Restable>(worktrees: T[], now: number): T[] {
  const [, ...older] = worktrees.toSorted((a, b) => b.usedAt - a.usedAt);
  return older.filter((each) => each.idleAt <= now && !each.isInUse());
}

export class Rest implements Restable {
  usedAt: number = performance.now();
  idleAt: number = this.usedAt + IDLE_BETWEEN_TURNS_MS;
  private scanAt: number | undefined;
  private scanning: Promise<void> | undefined;

  constructor(
    private readonly services: Services,
    private readonly monitor: Monitor,
    readonly isInUse: () => boolean,
  ) {}

  get isScanning(): boolean {
    return this.scanning !== undefined;
  }

  get isScanDue(): boolean {
    return this.scanAt !== undefined && this.scanAt <= performance.now();
  }

  /** Wakes the workspace, if the request shows that somebody works in it. */
  noteRequest({ method, params }: Request): void {
    const kind = method === "hooks.event" ? fieldOf(fieldOf(params, "event"), "kind") : undefined;
    // The other events reach every worktree that a conversation has ever worked in.
    const isWaking = kind === undefined ? WAKING_METHODS.test(method) : WAKING_EVENTS.includes(kind);
    if (!isWaking && (this.scanAt !== undefined || !TURN_BOUNDS.includes(kind))) return;
    const isInTurn = method.startsWith("agents.") || (kind !== undefined && !BETWEEN_TURNS.includes(kind));
    this.usedAt = performance.now();
    this.idleAt = this.usedAt + (isInTurn ? IDLE_IN_A_TURN_MS : IDLE_BETWEEN_TURNS_MS);
    this.scanAt = undefined;
    this.monitor.wake();
  }

  /** It is called at each tick, since any call may have started a thread again. */
  begin(): void {
    this.scanAt ??= performance.now() + MIN_SCAN_PAUSE_MS;
    this.monitor.rest();
    if (this.scanning) return;
    this.services.workers.endIdleThreads();
    this.services.committedBlobs.close();
  }

  scan(): void {
    const { services } = this;
    const startedAt = performance.now();
    this.scanning = updateJournal(services, {})
      .catch((error) => services.log.warn({ err: error }, "changes not journalled"))
      .finally(() => {
        const now = performance.now();
        if (this.scanAt !== undefined)
          this.scanAt = now + Math.max(MIN_SCAN_PAUSE_MS, SCAN_PAUSE_FACTOR * (now - startedAt));
        this.scanning = undefined;
      });
  }

  async stop(): Promise<void> {
    await this.scanning;
  }
}
