// V8 lets a heap grow to four times what is in use, and keeps that memory while a thread is idle.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const IS_LIMITED = "plan-auditor.limits-heaps";
const GROWTH_PERCENT = 35;
const QUIET_MS = 3000;
/** Less growth than this is not worth the pause of a collection. */
const GROWTH_BYTES = { whenQuiet: 8_000_000, atOnce: 80_000_000 };

/** Has every heap of this process collected before it has grown by much. */
export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
  setEnvironmentData(IS_LIMITED, true);
}

/**
 * Returns a function to call, and await, after each piece of work. This thread's heap shrinks once the thread has been
 * quiet for a while, or at once if it has grown very large in a process that limits its heaps.
 */
export function shrinkHeapAfterWork(): () => Promise<void> {
  let settledBytes = measureHeap();
  const shrinkIfGrown = async (bytes: number): Promise<void> => {
    if (measureHeap() - settledBytes < bytes) return;
    await collectGarbage();
    settledBytes = measureHeap();
  };
  const timer = setTimeout(() => void shrinkIfGrown(GROWTH_BYTES.whenQuiet), QUIET_MS).unref();
  return async () => {
    timer.refresh();
    if (getEnvironmentData(IS_LIMITED)) await shrinkIfGrown(GROWTH_BYTES.atOnce);
  };
}

/** Only the inspector can ask for a collection that also gives the memory back. It opens no port. */
async function collectGarbage(): Promise<void> {
  if (!process.features.inspector) return;
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  await new Promise((resolve) => session.post("HeapProfiler.collectGarbage", () => setImmediate(resolve)));
  session.disconnect();
}

function measureHeap(): number {
  const { total_physical_size, external_memory } = getHeapStatistics();
  return total_physical_size + external_memory;
}
