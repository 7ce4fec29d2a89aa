// Editing hosts' settings. A bundle of its own, since few commands do it.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { HookTarget } from "../../../shared/choices";
import { stateHome } from "../../../shared/location/home";
import { stateUnavailable } from "../../../shared/location/state-dir";
import { withFileLock } from "../../file-lock";
import { gitInstaller } from "../git/install";
import { hostInstaller } from "./host-installer";
import type { HookState, Installer, InstallOptions, Site } from "./installer";

export { findHosts } from "./detect";

export function installHooks(
  target: HookTarget,
  site: Site,
  options: InstallOptions,
): Promise<HookState & { changed: boolean }> {
  return inTurn(site, () => installerFor(target).install(site, options));
}

/** Returns the files that it changed or removed. */
export function uninstallHooks(target: HookTarget, site: Site): Promise<string[]> {
  return inTurn(site, () => installerFor(target).uninstall(site));
}

export function hookStatus(target: HookTarget, site: Site): HookState {
  return installerFor(target).status(site);
}

function installerFor(target: HookTarget): Installer {
  return target === "git" ? gitInstaller : hostInstaller(target);
}

/** One lock serves every workspace, since they share the person's own settings files. */
function inTurn<T>({ env }: Site, edit: () => T): Promise<T> {
  const home = stateHome(env);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw stateUnavailable(home, error);
  }
  return withFileLock(join(home, "host-settings.lock"), async () => edit());
}
