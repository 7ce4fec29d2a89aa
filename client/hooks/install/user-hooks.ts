// The one set of our hooks in a host's user-level settings. It serves every repository, so that a tool call starts one
// process however many there are. Marks in the state folder say where it acts.
import type { Host } from "../../../shared/choices";
import type { Keeper } from "../../../shared/keeper";
import { type Environment, stateHome } from "../../../shared/location/home";
import { listMarks } from "../../../shared/location/marks";
import { isDirectory } from "../../../shared/location/root";
import type { Reach } from "./hook-command";
import { HOST_CONFIGS } from "./host-configs";
import { type Holder, readHolder, removeHooks, type Slot, writeHooks } from "./slot";

export function toUserSlot(host: Host, env: Environment, reach: Reach): Slot {
  return { host, home: stateHome(env), path: HOST_CONFIGS[host].userFile(env), shared: false, reach };
}

export function readUserHooks(host: Host, env: Environment): Holder | undefined {
  const holder = readHolder(toUserSlot(host, env, "installed"));
  const isForUser = holder && HOST_CONFIGS[host].format.ourPart(holder, holder).some((part) => / --user\b/.test(part));
  return isForUser ? { ...holder, reach: "user" } : holder;
}

/** Writes the hooks, and keeps the wider reach if they have it. Returns whether the file changed. */
export function writeUserHooks(host: Host, env: Environment, keeper: Keeper): boolean {
  return writeHooks(readUserHooks(host, env) ?? toUserSlot(host, env, "installed"), keeper);
}

/** Whether `hooks install` in some repository that is still there relies on them. */
export function areUserHooksNeeded(host: Host, env: Environment): boolean {
  return listMarks(stateHome(env), host).some((root) => root !== "" && isDirectory(root));
}

/** Removes the hooks once they serve no repository. Returns the file, if it changed. */
export function removeIdleUserHooks(host: Host, env: Environment, keeper: Keeper): string[] {
  const holder = readUserHooks(host, env);
  if (holder?.reach !== "installed" || areUserHooksNeeded(host, env)) return [];
  removeHooks(holder, keeper);
  return [holder.path];
}
