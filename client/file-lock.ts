import { rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { hasCode } from "../shared/errors";
import { stateUnavailable } from "../shared/location/state-dir";

/** The least that the library allows: a caller that was killed holds others up for this long. */
const STALE_MS = 2000;
const WAIT_MS = 60_000;

/** Runs `work` while other callers with the same `path` wait. No invariant may rest on it: a sleeper loses it. */
export async function withFileLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const release = await acquire(path);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

// The library's own retries would also wait out an error that no waiting can mend, such as a read-only folder.
async function acquire(path: string): Promise<() => Promise<void>> {
  for (const deadline = performance.now() + WAIT_MS; ; await delay(20)) {
    try {
      return await lock(path, { lockfilePath: path, realpath: false, stale: STALE_MS, onCompromised: () => {} });
    } catch (error) {
      if (!hasCode(error, "ELOCKED") || performance.now() > deadline) throw stateUnavailable(dirname(path), error);
      // Once the clock has been set back, a killed caller's lock would not go stale until it had caught up.
      const touchedMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (touchedMs > Date.now() + STALE_MS) rmSync(path, { recursive: true, force: true });
    }
  }
}
