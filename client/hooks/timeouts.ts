import type { HookEvent } from "../../shared/protocol/hooks";
import type { Waits } from "./hook-client";

/** How long a host waits for our hook. Codex allows its end hooks no more than 3 seconds. */
export const SECONDS = { usual: 30, stop: 600, end: 3, wake: 3600 } as const;

/** Names the hook that waits for the full audit, after a stop. */
export const WAKE_EVENT = "Wake";

/** Git waits for ever. */
export const GIT_WAITS = {
  "pre-commit": { daemonSec: 8, lockMs: 1000, totalSec: Number.POSITIVE_INFINITY },
  "pre-push": { daemonSec: Number.POSITIVE_INFINITY, lockMs: 1000, totalSec: Number.POSITIVE_INFINITY },
} satisfies Record<string, Waits>;

/** Leaves time to decide without the daemon, and to say so, before the host gives up. */
export function waitsFor({ kind }: HookEvent): Waits {
  if (kind === "stop") return { daemonSec: SECONDS.stop - 40, lockMs: 3000, totalSec: SECONDS.stop - 10 };
  if (kind === "end") return { daemonSec: 1, lockMs: 300, totalSec: SECONDS.end - 0.2 };
  return { daemonSec: kind === "start" || kind === "plan" ? 12 : 6, lockMs: 1000, totalSec: SECONDS.usual - 3 };
}
