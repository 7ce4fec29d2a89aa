// The life of the process that makes the full audit: wait for quiet, run, give way, and end when nothing is due.
import { existsSync, rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { type FullAuditor, readFullAuditor, toFullAuditorPath } from "../../../shared/full-auditor";
import { isAlive } from "../../../shared/processes";
import { withRegistry } from "../../state/agents/registry";
import type { Services } from "../../state/context/services";
import { findPauseEnd } from "../../state/operator/pause";
import { listDuePlans } from "../../state/plans/selections";
import type { LedgerState } from "../../storage/ledger/state";
import { auditDuePlans } from "./audit-due";
import { forgetEnvironment, type Variables } from "./environment";
import { isOnDemand, saveAuditor } from "./launch";
import { isQuiet, readSurroundings } from "./quiet";

const POLL_MS = 250;

export class Auditor {
  private run: AbortController | undefined;
  private isEnding = false;
  private restedMs = Date.now();
  private hasGivenWay = false;

  constructor(
    private readonly services: Services,
    private readonly env: Variables,
  ) {}

  async serve(): Promise<void> {
    // Whoever started this process holds the lock until it has named it in the file.
    if (!existsSync(this.services.ledger.files.ledger)) return;
    await this.services.ledger.write(() => {});
    const watch = setInterval(() => this.readOwn() ?? this.end(), POLL_MS);
    try {
      while (!this.isEnding && this.readOwn()) {
        const run = await this.beginIfQuiet();
        if (run) await this.audit(run);
        else if (!this.isEnding) await delay(POLL_MS);
      }
    } finally {
      clearInterval(watch);
      if (this.readOwn()) await this.services.ledger.write(({ state }) => this.leave(state));
    }
  }

  giveWay(): void {
    this.run?.abort();
  }

  end(): void {
    this.isEnding = true;
    this.run?.abort();
  }

  /** Returns undefined once the workspace or its state is gone, or another process has taken this one's place. */
  private readOwn(): FullAuditor | undefined {
    const { workspace } = this.services;
    const auditor = readFullAuditor(workspace);
    return auditor?.pid === process.pid && existsSync(workspace.root) ? auditor : undefined;
  }

  /** Decides under the write lock. So a tool that begins either is seen here, or sees that the audit runs. */
  private beginIfQuiet(): Promise<AbortController | undefined> {
    return withRegistry(this.services, (registry) => {
      const { state } = registry.writer;
      const own = this.readOwn();
      const waiters = own?.waiters.filter((waiter) => isAlive(waiter)) ?? [];
      const isUnwanted = isOnDemand(this.env) && waiters.length === 0;
      this.isEnding ||= isUnwanted || listDuePlans(state).length === 0 || findPauseEnd(state) !== null;
      if (this.isEnding) this.leave(state);
      const { restedMs, hasGivenWay } = this;
      if (!own || this.isEnding || !isQuiet({ ...readSurroundings(registry), restedMs, hasGivenWay, waiters }))
        return undefined;
      this.run = new AbortController();
      saveAuditor(this.services, { ...own, waiters, running: { sinceMs: registry.now.wallMs, seq: state.end.count } });
      return this.run;
    });
  }

  private async audit({ signal }: AbortController): Promise<void> {
    const { services, env } = this;
    try {
      if (await auditDuePlans({ services, caller: { env }, signal, progress() {} })) this.isEnding = true;
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    this.run = undefined;
    this.restedMs = Date.now();
    this.hasGivenWay = true;
    if (this.isEnding) return;
    await services.ledger.write(() => {
      const own = this.readOwn();
      if (own) saveAuditor(services, { ...own, running: undefined, runs: own.runs + 1 });
    });
  }

  private leave(state: LedgerState): void {
    if (!this.readOwn()) return;
    rmSync(toFullAuditorPath(this.services.workspace));
    if (listDuePlans(state).length === 0) forgetEnvironment(this.services.workspace);
  }
}
