import { assessWorkspace } from "../../proof/verdict/assess";
import { isAnyPlanLeased } from "../../state/context/lease";
import type { Services } from "../../state/context/services";

const SETTLE_MS = 100;
/** The pause after a scan, in lengths of that scan: constant editing in a large tree costs a sixth of a core. */
const REST_FACTOR = 5;

/** Works out the verdict again after a change, which is what publishes `proof.stale` and `verdict.changed`. */
export class Reassessor {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;
  private isWanted = false;
  private isStopped = false;
  private restMs = 0;

  constructor(private readonly services: Services) {}

  request(): void {
    this.isWanted = true;
    if (this.timer || this.isStopped) return;
    this.timer = setTimeout(
      () => {
        this.running = this.run();
      },
      Math.max(SETTLE_MS, this.restMs),
    );
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    await this.running;
  }

  private async run(): Promise<void> {
    this.isWanted = false;
    const startedAt = performance.now();
    const plans = await this.assess().catch((error) => this.services.log.error({ err: error }, "assessment failed"));
    // A pause of the whole process is not the cost of the scan.
    this.restMs = Math.min(REST_FACTOR * (plans || 1) * (performance.now() - startedAt), 10_000);
    this.timer = undefined;
    if (this.isWanted) this.request();
  }

  /**
   * Returns how many plans there are, while one is being audited. Each one's record asks for a verdict on all, and the
   * audit ends with a verdict of its own.
   */
  private async assess(): Promise<number | undefined> {
    const { assessment } = await assessWorkspace(this.services, {});
    const plans = assessment.active_plan_count;
    return plans > 1 && this.services.ledger.read(isAnyPlanLeased) ? plans : undefined;
  }
}
