import { getPriority, setPriority } from "node:os";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { bundlePath } from "../../../shared/installation";

/** Node 20 would let each thread take 48, and Node 24 four times that. */
const YOUNG_HEAP_MB = 24;

interface ThreadOptions {
  workerData?: unknown;
  youngHeapMb?: number;
}

export function startThread(
  bundle: "worker" | "watcher" | "scan-helper",
  { workerData, youngHeapMb = YOUNG_HEAP_MB }: ThreadOptions = {},
): Worker {
  const resourceLimits = { maxYoungGenerationSizeMb: youngHeapMb };
  return new Worker(bundlePath(bundle), { workerData, env: SHARE_ENV, execArgv: [], resourceLimits });
}

/**
 * Lowers the priority of this thread and the programs that it starts, so that hooks and replies go first. Only Linux
 * can do that for one thread.
 */
export function lowerThreadPriority(niceness: number): void {
  if (process.platform === "linux") setPriority(Math.max(getPriority(), niceness));
}
