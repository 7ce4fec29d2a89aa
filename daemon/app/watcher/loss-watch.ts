import { withRegistry } from "../../state/agents/registry";
import type { Services } from "../../state/context/services";
import { updateJournal } from "../../state/journal/settle";
import { listSuspects } from "../../state/journal/suspects";
import { findUncommitted, isWorkTouched } from "../../state/journal/uncommitted";
import { toByteString } from "../../storage/workspace/names";
import type { FileChange } from "./protocol";

/** Long enough for an editor's save, or a stash and its pop, to be over. */
const QUIET_MS = 2000;

/**
 * Has the journal look when agents' work changes between their steps, so that the person hears of a loss at once. In a
 * linked worktree, which may be removed unannounced, it looks after any change.
 */
export class LossWatch {
  private readonly paths = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private looking: Promise<void> | undefined;
  private unsubscribe: (() => void) | undefined;

  constructor(private readonly services: Services) {}

  start(): void {
    this.unsubscribe = this.services.events.subscribe(["file.changed"], ({ data }) => {
      this.paths.add(toByteString((data as FileChange).path));
      clearTimeout(this.timer);
      this.timer = setTimeout(() => {
        this.looking = this.look().catch((error) => this.services.log.warn({ err: error }, "losses not looked for"));
      }, QUIET_MS);
    });
  }

  async stop(): Promise<void> {
    this.unsubscribe?.();
    clearTimeout(this.timer);
    await this.looking;
  }

  private async look(): Promise<void> {
    const { services } = this;
    const paths = [...this.paths];
    this.paths.clear();
    const owners = services.ledger.read((db) => paths.flatMap((path) => findUncommitted(db, path)?.owners ?? []));
    const agents = [...new Set(owners)].filter(Boolean);
    const isWorktree = services.repository !== services.ledger;
    if (agents.length === 0 && !isWorktree) return;
    const isDue = await withRegistry(services, (registry) => {
      // A command may put back what it has taken away, and is scanned after anyway.
      const isRunning = listSuspects(registry, {}, []).some(({ standing }) => standing === "running");
      return !isRunning && (agents.some((agent) => isWorkTouched(registry, agent)) || isWorktree);
    });
    if (isDue) await updateJournal(services, {});
  }
}
