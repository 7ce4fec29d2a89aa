import { randomBytes } from "node:crypto";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ignoring, UserError } from "../../../shared/errors";
import { isDirectory, isInside } from "../../../shared/location/root";
import { identifyProcess, isAlive, type ProcessId, signalGroup } from "../../../shared/processes";
import { OrphanReaper } from "../../base/process/orphan-reaper";
import type { GroupTracker } from "../../base/process/process";
import { Ownership } from "../../base/support/ownership";
import { parseJsonColumn } from "../../storage/ledger/damage";
import type { Database } from "../../storage/ledger/database";
import type { LedgerWriter } from "../../storage/ledger/ledger";
import type { Call } from "./call";
import { makeFullAuditGiveWay } from "./give-way";

interface LeaseRow {
  token: string;
  owner: ProcessId;
  groups: ProcessId[];
  /** Holds the lease's own folder. */
  temporary: string;
}

export interface Lease {
  /** What PLAN_AUDITOR_AGENT is for the checks that run under this lease. */
  agent: string;
  groups: GroupTracker;
  /** For probes and scratch copies. It is removed when the lease ends, however that happens. */
  folder: string;
  /** Set if another caller was running the checks: the length of the ledger when this one arrived. */
  waitedFrom: number | undefined;
}

export interface Purpose {
  /** A plan's name, or else a name with a space or a colon, which no plan's name has. */
  name: string;
  /** What a caller that has to wait is told that the holder is doing. */
  activity: string;
}

const CHECK_AGENT = "check-";

const leases = new Ownership<string>();

export function isCalledByCheck({ caller }: Call): boolean {
  return caller.agent?.startsWith(CHECK_AGENT) ?? false;
}

/** Runs `work` as the only caller, in any process, that is running this plan's checks. */
export async function withPlanLease<T>(call: Call, plan: string, work: (lease: Lease) => Promise<T>): Promise<T> {
  // A check that calls us must not end the audit that runs it.
  const clearWay = async (): Promise<void> =>
    isCalledByCheck(call) ? undefined : makeFullAuditGiveWay(call.services.workspace);
  await clearWay();
  return withLease(call, { name: plan, activity: `running the checks of plan ${plan}` }, async (lease) => {
    // It may have begun meanwhile, on another plan.
    await clearWay();
    return work({ ...lease, waitedFrom: call.sharesFrom ?? lease.waitedFrom });
  });
}

/** Runs `work` as the only caller, in any process, that holds the lease of this name. */
export async function withLease<T>(call: Call, purpose: Purpose, work: (lease: Lease) => Promise<T>): Promise<T> {
  const { ledger, log, workspace } = call.services;
  const token = `${CHECK_AGENT}${randomBytes(8).toString("hex")}`;
  const row: LeaseRow = {
    token,
    owner: leases.self,
    groups: [],
    temporary: findTemporaryFolderOutside(workspace.root),
  };
  return leases.holding(token, async () => {
    const waitedFrom = await acquireLease(call, purpose, row);
    const reaper = new OrphanReaper(toLeaseFolder(row));
    // If one of these writes fails, so will the write of the result, which reports it.
    const update = (sql: string, ...values: unknown[]): Promise<void> =>
      ledger
        .write(({ db }) => db.run(`${sql} WHERE details ->> 'token' = ?`, ...values, token))
        .catch((error) => log.warn({ err: error }, "lease not updated"));
    const groups: GroupTracker = {
      mark: reaper.mark,
      add(leader) {
        reaper.add(leader);
        row.groups.push(identifyProcess(leader));
        void update("UPDATE leases SET details = ?", JSON.stringify(row));
      },
      delete(leader) {
        reaper.delete(leader);
        row.groups = row.groups.filter(({ pid }) => pid !== leader);
      },
    };
    try {
      mkdirSync(toLeaseFolder(row), { mode: 0o700 });
      return await work({ agent: token, groups, folder: toLeaseFolder(row), waitedFrom });
    } finally {
      await Promise.all([reaper.dismiss(), update("DELETE FROM leases")]);
    }
  });
}

function findTemporaryFolderOutside(root: string): string {
  return realpathSync(isDirectory(tmpdir()) && !isInside(root, realpathSync(tmpdir())) ? tmpdir() : "/tmp");
}

/**
 * Returns the lease's own folder. The row is not authenticated, so it must not be able to name any other for removal.
 */
function toLeaseFolder({ temporary, token }: LeaseRow): string {
  return join(temporary, `plan-auditor-${token.replace(/\W/g, "-")}`);
}

/** Waits for the lease and takes it. If it had to wait, returns the ledger's length when the wait began. */
async function acquireLease(call: Call, { name, activity }: Purpose, row: LeaseRow): Promise<number | undefined> {
  let waitedFrom: number | undefined;
  for (;;) {
    const busy = await call.services.ledger.write((writer) => {
      reapLeases(writer);
      const held = writer.db.get<{ details: string }>("SELECT details FROM leases WHERE plan = ?", name);
      if (held) return { holder: parseJsonColumn<LeaseRow>(held.details), count: writer.state.end.count };
      writer.db.run("INSERT INTO leases VALUES (?, ?)", name, JSON.stringify(row));
      return undefined;
    });
    if (!busy) return waitedFrom;
    if (busy.holder.token === call.caller.agent) {
      throw new UserError(
        "bad_usage",
        `a check cannot wait for the process that started it, which is ${activity}`,
        "Take plan-auditor out of the check's command.",
      );
    }
    if (waitedFrom === undefined)
      call.progress({ kind: "waiting", message: `process ${busy.holder.owner.pid} is ${activity}` });
    waitedFrom ??= busy.count;
    await call.services.events.waitForRecordOrPoll(call.signal);
  }
}

export function isLeased(db: Database, name: string): boolean {
  const held = db.get<{ details: string }>("SELECT details FROM leases WHERE plan = ?", name);
  const row = held && parseJsonColumn<LeaseRow>(held.details);
  return row !== undefined && leases.isHeld(row.token, row.owner);
}

export function isAnyPlanLeased(db: Database): boolean {
  return db
    .all<{ plan: string }>("SELECT plan FROM leases")
    .some(({ plan }) => !/[ :]/.test(plan) && isLeased(db, plan));
}

/** Frees the leases whose owners have died, and ends what they left running. */
export function reapLeases({ db, append }: LedgerWriter): void {
  for (const { plan, details } of db.all<{ plan: string; details: string }>("SELECT plan, details FROM leases")) {
    const row = parseJsonColumn<LeaseRow>(details);
    const { token, owner, groups } = row;
    if (leases.isHeld(token, owner)) continue;
    // Without a start time the pid may be another process's by now.
    for (const leader of groups) if (leader.started !== null && isAlive(leader)) signalGroup(leader.pid, "SIGKILL");
    ignoring(["EACCES", "ENOTEMPTY", "ENOENT"], () => rmSync(toLeaseFolder(row), { recursive: true, force: true }));
    db.run("DELETE FROM leases WHERE plan = ?", plan);
    append({ type: "lease.reaped", actor: "supervisor", data: { plan, pid: owner.pid } });
  }
}
