// Editing hosts' settings. A bundle of its own, since few commands do it.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { HOSTS, type HookTarget, type Host } from "../../../shared/choices";
import { ignoring, toErrorData, UserError } from "../../../shared/errors";
import { Keeper } from "../../../shared/keeper";
import { describeKept, type Kept } from "../../../shared/kept-files";
import { type Environment, stateHome } from "../../../shared/location/home";
import { stateUnavailable } from "../../../shared/location/state-dir";
import { withFileLock } from "../../file-lock";
import { gitInstaller } from "../git/install";
import { writeLauncher } from "../start/launcher-script";
import { HOST_CONFIGS } from "./host-configs";
import { createHostInstaller } from "./host-installer";
import type { HookState, Installer, InstallOptions, Site } from "./installer";
import { readHolder } from "./slot";
import { installForUser, uninstallForUser } from "./user-installer";

export { writeClaudePlugin } from "./claude-plugin";
export { findHosts, findUsersHosts } from "./detect";
export { readUserState } from "./user-installer";

export type HookChange = HookState & Pick<Kept, "kept_files"> & { changed: boolean };

export function installHooks(target: HookTarget, site: Site, options: InstallOptions): Promise<HookChange> {
  return inTurn(site, (keeper) => {
    writeLauncher(site.env);
    return installerFor(target).install(site, options, keeper);
  });
}

/** `files` are those that it changed or removed. */
export function uninstallHooks(target: HookTarget, site: Site): Promise<HookChange> {
  return inTurn(site, (keeper) => {
    const files = installerFor(target).uninstall(site, keeper);
    return { state: "absent", changed: files.length > 0, files, notes: [] };
  });
}

export function installUserHooks(host: Host, env: Environment): Promise<HookChange> {
  return inTurn({ env }, (keeper) => {
    writeLauncher(env);
    return installForUser(host, env, keeper);
  });
}

export function uninstallUserHooks(host: Host, env: Environment): Promise<HookChange> {
  return inTurn({ env }, (keeper) => {
    const { files, notes } = uninstallForUser(host, env, keeper);
    return { state: "absent", changed: files.length > 0, files, notes };
  });
}

/** Lists the checkout's files that a team commits, and that have our hooks. */
export function listCommittedHooks({ root, env }: Site): string[] {
  return HOSTS.flatMap((host) => {
    const path = join(root, HOST_CONFIGS[host].sharedFile);
    return (
      ignoring(["invalid_settings"], () => readHolder({ host, path, shared: true, home: stateHome(env) })?.path) ?? []
    );
  });
}

export function hookStatus(target: HookTarget, site: Site): HookState {
  return installerFor(target).status(site);
}

function installerFor(target: HookTarget): Installer {
  return target === "git" ? gitInstaller : createHostInstaller(target);
}

/** One lock serves every workspace, since they share the person's own settings files. */
function inTurn({ env }: Pick<Site, "env">, edit: (keeper: Keeper) => HookChange): Promise<HookChange> {
  const home = stateHome(env);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw stateUnavailable(home, error);
  }
  return withFileLock(join(home, "host-settings.lock"), async () => reportingKept(new Keeper(home), edit));
}

function reportingKept(keeper: Keeper, edit: (keeper: Keeper) => HookChange): HookChange {
  const { kept } = keeper;
  try {
    const change = edit(keeper);
    return kept.length === 0
      ? change
      : { ...change, kept_files: kept, notes: [...kept.map(describeKept), ...change.notes] };
  } catch (error) {
    if (kept.length === 0) throw error;
    const { code, message, hint, problems } = toErrorData(error);
    throw new UserError(code, message, [hint, ...kept.map(describeKept)].filter(Boolean).join("\n"), problems);
  }
}
