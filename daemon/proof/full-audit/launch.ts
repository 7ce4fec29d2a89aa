// Starts the process that makes the full audit. A workspace has at most one, and it needs no daemon.
import { spawn } from "node:child_process";
import { ignoring } from "../../../shared/errors";
import { type FullAuditor, readFullAuditor, toFullAuditorPath } from "../../../shared/full-auditor";
import { bundlePath } from "../../../shared/installation";
import { withoutSecrets } from "../../../shared/key";
import { identifyProcess } from "../../../shared/processes";
import type { Overrides } from "../../../shared/protocol/results";
import { writeCache } from "../../base/support/files";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import type { NotifierOptions } from "../../state/context/post-news";
import type { Services } from "../../state/context/services";
import { findPauseEnd } from "../../state/operator/pause";
import { listDuePlans } from "../../state/plans/selections";
import { listDueEntries } from "./due";
import { keepEnvironment, recallEnvironment, type Variables } from "./environment";

/** What the process reads on stdin, so that the key is in no environment. */
export interface AuditorOptions extends NotifierOptions {
  env: Variables;
  overrides: Overrides;
}

/** Has the full audit follow a stop, with that stop's variables. It takes the place of one that waits already. */
export async function queueFullAudit(call: Call): Promise<void> {
  const { services } = call;
  const env = getCallerEnvironment(call);
  await services.ledger.write(({ state }) => {
    keepEnvironment(services.workspace, env);
    const earlier = readFullAuditor(services.workspace);
    if (!earlier && (isOnDemand(env) || findPauseEnd(state))) return;
    launchAuditor(services, env, earlier?.waiters ?? []);
    if (earlier) ignoring(["ESRCH", "EPERM"], () => process.kill(earlier.pid, "SIGTERM"));
  });
}

/** Starts a full audit that is due and has no process, as after a restart or a pause. `own` supplies the secrets. */
export async function resumeFullAudit(services: Services, own: Variables): Promise<void> {
  const { ledger, workspace } = services;
  const state = ledger.state();
  if (listDuePlans(state).length === 0 || findPauseEnd(state) || readFullAuditor(workspace)) return;
  const { env, isWhole } = recallEnvironment(workspace, own);
  if (!isWhole || isOnDemand(env) || (await listDueEntries(services)).length === 0) return;
  await ledger.write(() => readFullAuditor(workspace) ?? launchAuditor(services, env, []));
}

/** Call it under the write lock. Returns undefined if the process cannot start. */
export function launchAuditor(
  { workspace, externalKey: key, overrides }: Services,
  env: Variables,
  waiters: FullAuditor["waiters"],
): FullAuditor | undefined {
  // It holds the key, so it starts with our own variables. Only the checks get the agent's.
  const child = spawn(process.execPath, [bundlePath("full-audit")], {
    cwd: "/",
    detached: true,
    env: withoutSecrets(process.env),
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.on("error", () => {}).unref();
  if (child.pid === undefined) return undefined;
  const options: AuditorOptions = {
    workspace,
    key: key && { id: key.id, source: key.source, base64: key.bytes.toString("base64") },
    env,
    overrides,
  };
  child.stdin.on("error", () => {}).end(JSON.stringify(options));
  return saveAuditor({ workspace }, { ...identifyProcess(child.pid), runs: 0, waiters });
}

/** Call it under the write lock. */
export function saveAuditor({ workspace }: Pick<Services, "workspace">, auditor: FullAuditor): FullAuditor {
  writeCache(toFullAuditorPath(workspace), JSON.stringify(auditor));
  return auditor;
}

/** Whether the full audit is to run only for a caller that waits for it. */
export function isOnDemand(env: Variables): boolean {
  return Boolean(env.PLAN_AUDITOR_NO_BACKGROUND_AUDIT);
}
