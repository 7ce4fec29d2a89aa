// For callers that need the PASS which only the full audit can make.
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../../../shared/errors";
import { type FullAuditor, readFullAuditor, type Waiter } from "../../../shared/full-auditor";
import { identifyProcess } from "../../../shared/processes";
import { nameSome } from "../../../shared/text";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import { isCalledByCheck } from "../../state/context/lease";
import { findPauseEnd } from "../../state/operator/pause";
import { isSelectedHere, listDueEntries } from "./due";
import { recallEnvironment } from "./environment";
import { launchAuditor, saveAuditor } from "./launch";

const POLL_MS = 25;
/** How often a caller looks whether the files have changed, while the audit waits for an agent's command. */
const LOOK_AGAIN_MS = 2000;

/** Waits for a full audit that is due on these very files, and starts it at once. Otherwise it runs nothing. */
export async function awaitFullAudit(call: Call): Promise<void> {
  const plans = await listAwaitedPlans(call);
  if (plans.length === 0) return;
  const { workspace } = call.services;
  await asWaiter(call, plans, true, async () => {
    for (let seen = readFullAuditor(workspace); seen; seen = readFullAuditor(workspace)) {
      const { pid, runs } = seen;
      const lookAt = performance.now() + LOOK_AGAIN_MS;
      await waitWhile(
        call,
        (now) => now.pid === pid && (now.running ? true : now.runs === runs && performance.now() < lookAt),
      );
      if (!readFullAuditor(workspace)?.running && (await listAwaitedPlans(call)).length === 0) return;
    }
  });
}

/** Waits for a full audit that is running now. Returns the ledger's length when it began. */
export async function joinRunningAudit(call: Call): Promise<number | undefined> {
  const auditor = readFullAuditor(call.services.workspace);
  if (!auditor?.running || isCalledByCheck(call)) return undefined;
  const plans = (await listDueEntries(call.services)).map(({ name }) => name);
  await asWaiter(call, plans, false, () =>
    waitWhile(call, ({ pid, runs }) => pid === auditor.pid && runs === auditor.runs),
  );
  return auditor.running.seq;
}

async function listAwaitedPlans(call: Call): Promise<string[]> {
  const { services } = call;
  // A check would wait for the audit that runs it.
  if (services.target.kind !== "workspace" || isCalledByCheck(call)) return [];
  try {
    const due = await listDueEntries(services);
    // It may be trying a failure again, which is no verdict yet.
    if (readFullAuditor(services.workspace)?.running) return due.map(({ name }) => name);
    if (findPauseEnd(services.ledger.state())) return [];
    const here = await Promise.all(due.map((entry) => isSelectedHere(services, entry)));
    return due.flatMap(({ name }, at) => (here[at] ? name : []));
  } catch (error) {
    // The verdict names whatever keeps the plans from being read.
    if (error instanceof UserError) return [];
    throw error;
  }
}

async function asWaiter(call: Call, plans: string[], mayLaunch: boolean, wait: () => Promise<void>): Promise<void> {
  const { services, caller } = call;
  const { workspace, ledger } = services;
  const waiter: Waiter = {
    ...identifyProcess(process.pid),
    token: randomUUID(),
    agent: caller.agent,
    sinceMs: Date.now(),
  };
  await ledger.write(() => {
    const auditor = readFullAuditor(workspace);
    if (auditor) saveAuditor(services, { ...auditor, waiters: [...auditor.waiters, waiter] });
    else if (mayLaunch) launchAuditor(services, recallEnvironment(workspace, getCallerEnvironment(call)).env, [waiter]);
  });
  const subject = `${plans.length > 1 ? "plans" : "plan"} ${nameSome(plans)}`;
  call.progress({ kind: "waiting", message: `the full audit of ${subject} is running` });
  try {
    await wait();
  } finally {
    await ledger.write(() => {
      const auditor = readFullAuditor(workspace);
      if (auditor)
        saveAuditor(services, { ...auditor, waiters: auditor.waiters.filter(({ token }) => token !== waiter.token) });
    });
  }
}

async function waitWhile({ services, signal }: Call, holds: (auditor: FullAuditor) => boolean): Promise<void> {
  for (let now = readFullAuditor(services.workspace); now && holds(now); now = readFullAuditor(services.workspace)) {
    await delay(POLL_MS);
    signal.throwIfAborted();
  }
}
