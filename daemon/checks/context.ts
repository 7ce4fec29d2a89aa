import { type Call, environmentOf } from "../call";
import type { Workers } from "../workers/workers";
import type { Lease } from "./lease";
import type { GroupTracker } from "./process";
import { secretsIn } from "./redact";

/** Where and how checks run. */
export interface CheckContext {
  root: string;
  env: Record<string, string>;
  /** Text that must not be stored or shown, should a check print it. */
  secrets: string[];
  scratchDir: string;
  workers: Workers;
  groups: GroupTracker;
  signal: AbortSignal;
}

export function createCheckContext(call: Call, lease: Lease): CheckContext {
  const { workspace, workers, ledger } = call.services;
  const env = {
    // Python trusts cached bytecode whose source has the same size and second, so a quick edit would go untested.
    PYTHONDONTWRITEBYTECODE: "1",
    // Its notice would take the place of the failure at the end of the output.
    npm_config_update_notifier: "false",
    ...environmentOf(call),
    PWD: workspace.root,
    PLAN_AUDITOR_AGENT: lease.agent,
  };
  const secrets = [...secretsIn(env), ledger.key()?.bytes.toString() ?? ""];
  return {
    root: workspace.root,
    env,
    secrets,
    scratchDir: workspace.stateDir,
    workers,
    groups: lease.groups,
    signal: call.signal,
  };
}
