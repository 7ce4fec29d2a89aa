// When the operator's setup command runs: once in each new linked worktree, and never twice at once.
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../../shared/errors";
import type { SetupResult, SetupRun } from "../../../shared/protocol/setup";
import { capped } from "../../../shared/text";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import { withLease } from "../../state/context/lease";
import type { Services } from "../../state/context/services";
import { SETUP_LEASE, SETUP_RUN_FACT, SETUP_SEAL_FACT, type SealedSetup } from "../../state/context/setup-facts";
import { findUpstream } from "../../state/plans/upstream";
import { adviseOnSetup, SEAL_SETUP } from "./advice";
import { isInLinkedWorktree, listInstalled, notePackages } from "./installed";
import { locateSetupLog, recordSetup, runSetup } from "./run-setup";

const PURPOSE = { name: SETUP_LEASE, activity: "running the setup command" };

/** Returns once the command has run here, has failed, or waits for the person. It starts it if nobody has. */
export async function awaitSetup(call: Call): Promise<void> {
  const { services } = call;
  if (!isInLinkedWorktree(services)) return;
  if (findDueSetup(services))
    await withLease(call, PURPOSE, async (lease) => {
      const sealed = findDueSetup(services);
      if (!sealed) return;
      const waiting = await findObstacle(call, sealed);
      const { isTold, ...last } = services.ledger.state().get(SETUP_RUN_FACT)?.data ?? {};
      if (!waiting) await runSetup(call, lease, sealed);
      else if (!isDeepStrictEqual(waiting, last)) await recordSetup(services, waiting);
    });
  await noteInstallation(services);
}

/** `worktrees setup`: the operator has read the manifests, or wants another try. */
export async function runSetupNow(call: Call): Promise<void> {
  const { services } = call;
  const sealed = services.repository.state().get(SETUP_SEAL_FACT)?.data;
  if (!sealed)
    throw new UserError(
      "not_sealed",
      "no setup command is sealed",
      `Set "setup" in .plan-auditor/supervisor.json. ${SEAL_SETUP}`,
    );
  if (!isInLinkedWorktree(services))
    throw new UserError(
      "bad_usage",
      `${services.workspace.root} is not in a linked worktree`,
      "Run it in one, or name one with --dir. To trust this checkout's manifests in every new worktree, add --seal.",
    );
  await withLease(call, PURPOSE, async (lease) => {
    const last = services.ledger.state().get(SETUP_RUN_FACT);
    const hasJustRun = last?.data.state === "done" && last.seq > (lease.waitedFrom ?? Number.POSITIVE_INFINITY);
    if (!hasJustRun) await runSetup(call, lease, sealed);
  });
  await notePackages(services);
}

export function reportSetup({ ledger, workspace }: Services): SetupResult {
  const { startedMs, endedMs, isTold, ...run } = ledger.state().get(SETUP_RUN_FACT)?.data ?? {};
  if (!("state" in run)) return { run: null, advice: null, log: null };
  const log = locateSetupLog(workspace);
  return { run, advice: adviseOnSetup(workspace.root, run) ?? null, log: existsSync(log) ? log : null };
}

/**
 * Returns the sealed command, if it has work to do here. A worktree that has packages already is left alone: an
 * installation would delete them under a running agent, or through a link to the main checkout's.
 */
export function findDueSetup({ ledger, repository, workspace }: Services): SealedSetup | undefined {
  const run = ledger.state().get(SETUP_RUN_FACT)?.data;
  const sealed = run?.state === "done" ? undefined : repository.state().get(SETUP_SEAL_FACT)?.data;
  if (!sealed) return undefined;
  if (run?.state === "failed") return isDeepStrictEqual(run.command, sealed.command) ? undefined : sealed;
  return (run && run.state !== "waiting") || listInstalled(workspace.root).length === 0 ? sealed : undefined;
}

/** Returns the state `waiting`, if the worktree has manifests that the person has not seen. */
export async function findObstacle(call: Call, sealed: SealedSetup): Promise<SetupRun | undefined> {
  const { services } = call;
  const upstream = await findUpstream(services, { upstream: sealed.upstream ?? undefined });
  const files = await services.workers.run("listUntrustedManifests", {
    root: services.workspace.root,
    argv: sealed.argv,
    env: getCallerEnvironment(call),
    sealed,
    upstream: upstream ? [upstream.tip, upstream.fork ?? upstream.tip] : [],
    held: upstream?.held.map(({ path }) => path) ?? [],
  });
  if (files.length === 0) return undefined;
  return { state: "waiting", command: sealed.command, files: capped(files), file_count: files.length };
}

/** Notes the worktree's packages. If somebody has installed them by hand, the command no longer waits. */
export async function noteInstallation(services: Services, suspect?: string | null): Promise<void> {
  const { ledger } = services;
  await notePackages(services, suspect);
  if (ledger.state().get(SETUP_RUN_FACT)?.data.state === "waiting" && !findDueSetup(services))
    await ledger.append({ type: "setup.dropped", actor: "supervisor", data: {}, clears: [SETUP_RUN_FACT] });
}
