import { messageOf } from "../../../shared/errors";
import { readFullAuditor, toFullAuditorPath } from "../../../shared/full-auditor";
import { withoutSecrets } from "../../../shared/key";
import { fileStamp } from "../../base/support/files";
import { resumeFullAudit } from "../../proof/full-audit/launch";
import { expireSilentAgents } from "../../state/agents/overview";
import { TICK_MS } from "../../state/context/clock";
import { withKeptReport } from "../../state/context/keeping";
import { reapLeases } from "../../state/context/lease";
import { countOutbox } from "../../state/context/outbox";
import { ensureNotifier } from "../../state/context/post-news";
import type { Services } from "../../state/context/services";
import { finishInterruptedReversal } from "../../workflow/changes/reverse";
import { recoverRuns } from "../../workflow/runs/ending";
import { catchUpOnHooks } from "../hooks/missed-events";
import { tidyState } from "../upkeep/housekeeping";

/** Archiving waits for a burst of calls to end, though not for ever. */
const BUSY_RECORDS_PER_TICK = 1000;
const MAX_UNTIDY_RECORDS = 200_000;

/** The daemon's regular chores. Each runs at most once at a time, and none holds up another. */
export class Upkeep {
  private timer: NodeJS.Timeout | undefined;
  private readonly running = new Map<string, Promise<void>>();
  private readonly lastProblems = new Map<string, string>();
  private tidiedAtRecord = 0;
  private recordsAtLastTick = 0;
  private fullAuditStamp = "";

  constructor(
    private readonly services: Services,
    private readonly checkSurroundings: () => Promise<void>,
  ) {}

  start(): void {
    const { services } = this;
    this.runChore("reap leases", async () => {
      if (services.ledger.read((db) => db.get("SELECT 1 FROM leases"))) await services.ledger.write(reapLeases);
    });
    this.runChore("recover runs", async () => {
      if (!services.ledger.read((db) => db.get("SELECT 1 FROM plans WHERE NOT run ->> 'is_closed'"))) return;
      const call = { services, caller: {}, signal: new AbortController().signal, progress() {} };
      await withKeptReport(call, () => recoverRuns(call).then(() => ({})));
    });
    this.runChore("resume notifying", async () => {
      const { ledger, workspace } = services;
      if (ledger.read(countOutbox) > 0) await ledger.write(({ db }) => ensureNotifier(services, workspace, db));
    });
    this.runChore("finish a reversal", () => finishInterruptedReversal(services));
    this.runChore("resume the full audit", () => resumeFullAudit(services, withoutSecrets(process.env)));
    services.clock.tick();
    this.timer = setInterval(() => {
      services.clock.tick();
      this.runChore("check surroundings", this.checkSurroundings);
      this.runChore("expire agents", async () => {
        await catchUpOnHooks(services);
        await expireSilentAgents(services);
      });
      this.runChore("finish a reversal", () => finishInterruptedReversal(services));
      this.runChore("follow the full audit", async () => this.publishFullAudit());
      this.runChore("tidy", () => this.tidyWhenDue());
    }, TICK_MS);
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all(this.running.values());
    this.runChore("sign the head", async () => this.services.requireOwnLedger().catchUpHead());
  }

  /** The full audit has a process of its own, whose records are no events here. */
  private publishFullAudit(): void {
    const { workspace, events } = this.services;
    const stamp = fileStamp(toFullAuditorPath(workspace));
    if (stamp === this.fullAuditStamp) return;
    this.fullAuditStamp = stamp;
    const auditor = readFullAuditor(workspace);
    events.publish("audit.background", { state: auditor ? (auditor.running ? "running" : "waiting") : "ended" });
  }

  private async tidyWhenDue(): Promise<void> {
    const { recordsSeen } = this.services.events;
    if (recordsSeen === this.tidiedAtRecord) return;
    const isBusy = recordsSeen - this.recordsAtLastTick > BUSY_RECORDS_PER_TICK;
    this.recordsAtLastTick = recordsSeen;
    if (isBusy && recordsSeen - this.tidiedAtRecord < MAX_UNTIDY_RECORDS)
      return this.services.requireOwnLedger().catchUpHead();
    this.tidiedAtRecord = recordsSeen;
    await tidyState(this.services);
  }

  private runChore(chore: string, work: () => Promise<void>): void {
    if (this.running.has(chore)) return;
    const report = (error: unknown): void => {
      // A lasting problem is logged once.
      if (this.lastProblems.get(chore) !== messageOf(error))
        this.services.log.warn({ chore, err: error }, "chore failed");
      this.lastProblems.set(chore, messageOf(error));
    };
    this.running.set(
      chore,
      work()
        .catch(report)
        .finally(() => this.running.delete(chore)),
    );
  }
}
