import type { SSEStreamingApi } from "hono/streaming";
import { ignoring } from "../../../shared/errors";
import type { Services } from "../../state/context/services";
import { stampOtherWorktrees } from "./other-worktrees";

/** A page asks again for what it shows at every message, so a burst becomes one. */
const GATHER_MS = 150;
/** Any process may write to another checkout's ledger, and sends us no event. */
const POLL_MS = 1000;

/** Tells a page which kinds of event have happened, until it goes away. A slow page holds only a set of names. */
export async function sendChanges(services: Services, stream: SSEStreamingApi): Promise<void> {
  const types = new Set<string>();
  let wake = (): void => {};
  const note = (type: string): void => {
    types.add(type);
    wake();
  };
  let stamp = stampOtherWorktrees(services);
  const unsubscribe = services.events.subscribe(undefined, ({ type }) => note(type));
  const poll = setInterval(() => {
    const earlier = stamp;
    // A worktree may go while it is being looked at.
    stamp = ignoring(["ENOENT"], () => stampOtherWorktrees(services)) ?? "";
    if (stamp !== earlier) note("worktree.changed");
  }, POLL_MS);
  stream.onAbort(() => wake());
  try {
    while (!stream.aborted) {
      const data = JSON.stringify({ types: [...types] });
      types.clear();
      await stream.writeSSE({ data, retry: 1000 });
      if (types.size === 0 && !stream.aborted)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      if (!stream.aborted) await stream.sleep(GATHER_MS);
    }
  } finally {
    clearInterval(poll);
    unsubscribe();
  }
}
