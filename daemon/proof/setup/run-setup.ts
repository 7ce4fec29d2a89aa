import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { Workspace } from "../../../shared/location/workspace";
import { quoteCommand } from "../../../shared/text";
import { type Ending, runProcess } from "../../base/process/process";
import { redact, secretsIn } from "../../base/process/redact";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import type { Lease } from "../../state/context/lease";
import { buildNotifierEnvironment } from "../../state/context/notifier-environment";
import type { Services } from "../../state/context/services";
import { SETUP_RUN_FACT, type SealedSetup, type StoredSetupRun } from "../../state/context/setup-facts";

const TAIL_CHARACTERS = 3000;
const KEPT_BYTES = 1_000_000;

export function locateSetupLog({ stateDir }: Workspace): string {
  return join(stateDir, "setup.log");
}

export async function recordSetup({ ledger }: Services, data: StoredSetupRun): Promise<void> {
  await ledger.append({ type: `setup.${data.state}`, actor: "supervisor", data, sets: SETUP_RUN_FACT });
}

/** Runs the sealed command in the workspace's root, and records how it ended. */
export async function runSetup(call: Call, lease: Lease, { command, argv }: SealedSetup): Promise<void> {
  const { services, signal } = call;
  const { workspace, repository, clock } = services;
  // An agent may be the caller. And VIRTUAL_ENV would have the packages put into another checkout's environment.
  const inherited = buildNotifierEnvironment(getCallerEnvironment(call), [workspace.root, repository.workspace.root]);
  const env = { ...inherited, PWD: workspace.root, PLAN_AUDITOR_AGENT: lease.agent };
  const seconds = services.readSettingsOrDefaults().setup_timeout_sec;
  const startedMs = clock.now().wallMs;
  call.progress({ kind: "working", message: `setting up this worktree: ${quoteCommand(argv)}` });
  // The hook that asked for this run may have told the agent already.
  const last = services.ledger.state().get(SETUP_RUN_FACT)?.data;
  await recordSetup(services, {
    state: "running",
    command,
    startedMs,
    isTold: last?.state === "running" && last.isTold === true,
  });
  const { ending, output } = await runProcess({
    argv,
    cwd: workspace.root,
    env,
    user: undefined,
    timeoutMs: seconds * 1000,
    maxOutputBytes: LIMITS.checkOutputBytes,
    scratchDir: workspace.stateDir,
    groups: lease.groups,
    signal,
  }).catch(async (error: unknown) => {
    await recordSetup(services, { state: "interrupted", command, startedMs, endedMs: clock.now().wallMs });
    throw error;
  });
  const run = { command, startedMs, endedMs: clock.now().wallMs };
  const text = redact(stripVTControlCharacters(output.subarray(-KEPT_BYTES).toString()), secretsIn(env));
  writeFileSync(locateSetupLog(workspace), text, { mode: 0o600 });
  const problem = describeFailure(ending, seconds);
  const output_tail = text.trim().slice(-TAIL_CHARACTERS).toWellFormed();
  await recordSetup(services, problem ? { ...run, state: "failed", problem, output_tail } : { ...run, state: "done" });
}

function describeFailure(ending: Ending, seconds: number): string | undefined {
  if (ending.kind === "exited") return ending.code === 0 ? undefined : `it exited ${ending.code}`;
  if (ending.kind === "not_started") return `it did not start: ${messageOf(ending.error)}`;
  return ending.kind === "timed_out"
    ? `it was ended after ${seconds} s, its "setup_timeout_sec"`
    : "it printed too much";
}
