// V8 lets a heap grow to four times what is in use, and keeps that memory while a thread is idle.
import { Session } from "node:inspector";
import { getHeapStatistics, setFlagsFromString } from "node:v8";

const GROWTH_PERCENT = 20;
const QUIET_MS = 3000;
/** Less growth than this is not worth the pause of a collection. */
const MIN_GROWTH_BYTES = 12_000_000;

/** Has every heap of this process collected before it has grown by much. */
export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
}

/** Returns a function to call after each piece of work. Once this thread has been quiet for a while, its heap shrinks. */
export function shrinkHeapWhenQuiet(): () => void {
  let settledBytes = measureHeap();
  const shrink = (): void => {
    if (measureHeap() - settledBytes < MIN_GROWTH_BYTES) return;
    // Only the inspector can ask for a collection that also gives the memory back. This opens no port.
    const session = new Session();
    session.connect();
    session.post("HeapProfiler.collectGarbage", () => {
      settledBytes = measureHeap();
      setImmediate(() => session.disconnect());
    });
  };
  const timer = setTimeout(shrink, QUIET_MS).unref();
  return () => void timer.refresh();
}

function measureHeap(): number {
  const { total_physical_size, external_memory } = getHeapStatistics();
  return total_physical_size + external_memory;
}
