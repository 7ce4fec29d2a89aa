// What the commands that install and remove hooks share.
import { HOOK_TARGETS, HOSTS, type HookTarget } from "../../shared/choices";
import { EXIT, toErrorData, UserError } from "../../shared/errors";
import { isDirectory } from "../../shared/location/root";
import type { HookState } from "../hooks/install/installer";
import type { Invocation } from "./invocation";
import type { HookChange } from "./views/hooks";

export const TARGET_NAMES: string = HOOK_TARGETS.join(", ");
export const NAME_A_HOST: string = `Name one: plan-auditor hooks install ${HOSTS.join("|")}`;

export function loadInstaller(): Promise<typeof import("../hooks/install/index")> {
  return import("../hooks/install/index");
}

/** Returns the host that the first argument names. The host is optional, so a folder there is taken as `[dir]`. */
export function readTargetArgument(cli: Invocation): HookTarget | undefined {
  const [word] = cli.args;
  const target = HOOK_TARGETS.find((name) => name === word);
  if (word === undefined || target) return target;
  if (!isDirectory(word)) throw new UserError("bad_usage", `unknown host ${word}`, `Choose from: ${TARGET_NAMES}.`);
  cli.useDir(word);
  return undefined;
}

/** With `readState`, a host that fails is reported with the state that it was left in, and the others go on. */
export async function changeEachHost<Target extends HookTarget>(
  hosts: Target[],
  change: (host: Target) => Promise<HookChange>,
  readState: ((host: Target) => HookState) | undefined,
): Promise<HookChange[]> {
  const changes: HookChange[] = [];
  for (const host of hosts) {
    try {
      changes.push(await change(host));
    } catch (error) {
      if (!readState || !(error instanceof UserError)) throw error;
      changes.push({ host, ...readState(host), changed: false, error: toErrorData(error) });
    }
  }
  return changes;
}

export function toHookChangesExitCode(changes: HookChange[]): number {
  return changes.some(({ error }) => error) ? EXIT.refused : EXIT.ok;
}
