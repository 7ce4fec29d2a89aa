// A host's hooks belong to the repository. They go into the project's file, and for the sake of its worktrees, which
// lack that file, into the user's own settings too.
import { join } from "node:path";
import type { Host } from "../../../shared/choices";
import { UserError } from "../../../shared/errors";
import type { Keeper } from "../../../shared/keeper";
import { findParentWorkspaceRoot, listSiblingRoots } from "../../../shared/location/checkouts";
import { realPathOfFuture, stateHome } from "../../../shared/location/home";
import { Marks } from "../../../shared/location/marks";
import { HostSettings } from "./host-settings";
import { readHookState } from "./host-status";
import type { HookState, Installer, InstallOptions, Site } from "./installer";
import { explainPlacement, explainUserHooks, listHookAdvice } from "./notes";
import { installSlashCommands, uninstallSlashCommands } from "./slash-commands";
import { readHolder, type Slot } from "./slot";
import { removeIdleUserHooks, toUserSlot, writeUserHooks } from "./user-hooks";

export function createHostInstaller(host: Host): Installer {
  return {
    install(site, options, keeper) {
      const settings = new HostSettings(host, site);
      const inherited =
        options.shared || settings.findFilesWithHooks().length > 0 ? undefined : settings.findInherited();
      return installHostHooks(inherited ?? settings, options, keeper);
    },
    uninstall: (site, keeper) => uninstallHostHooks(host, site, keeper),
    status: (site) => readHookState(new HostSettings(host, site)),
  };
}

function installHostHooks(
  settings: HostSettings,
  { shared }: InstallOptions,
  keeper: Keeper,
): HookState & { changed: boolean } {
  const { host, site } = settings;
  // One person's install must not take the team's hooks out of git.
  const slot = shared || settings.isCommitted() ? settings.shared : settings.findPrivateSlot();
  const others = settings.findFilesWithHooks().filter((holder) => !slot || !isSamePlace(holder, slot));
  const placement = slot ? explainPlacement(settings, slot, shared) : [];
  const wrote = slot !== undefined && settings.writeHooks(slot, keeper);
  const userSlot = toUserSlot(host, site.env, "installed");
  const user = !shared && needsUserHooks(settings, slot) ? addUserHooks(settings, slot, keeper) : undefined;
  const marked = markInstalled(settings, user?.file !== undefined);
  for (const other of others) settings.removeHooks(other, keeper);
  if (!slot || slot.shared) settings.unexcludeLocalFile();
  const commands = installSlashCommands(settings, shared, keeper);
  return {
    state: "installed",
    changed: wrote || others.length > 0 || user?.changed || marked || commands.changed,
    files: [slot?.path, user?.file].filter((file) => file !== undefined),
    notes: [...placement, ...(user?.notes ?? []), ...commands.notes, ...listHookAdvice(settings, slot ?? userSlot)],
  };
}

/** Returns whether that makes any hook act here that did not. */
function markInstalled({ host, site }: HostSettings, usesUserHooks: boolean): boolean {
  const marks = new Marks(site.root, stateHome(site.env));
  const earlier = marks.read(host) ?? "";
  // The main checkout is named, since a worktree may be removed while the repository stays.
  marks.set(host, usesUserHooks ? (findParentWorkspaceRoot(site.root) ?? site.root) : earlier);
  return marks.set("uninstalled", undefined) || (usesUserHooks && earlier === "");
}

/** Committed hooks come with a new worktree, but one that exists may be on a branch without them. */
function needsUserHooks(settings: HostSettings, slot: Slot | undefined): boolean {
  if (!slot?.shared) return !slot || !settings.reachesWorktrees();
  const lacksHooks = (root: string): boolean => !readHolder({ ...slot, path: join(root, settings.config.sharedFile) });
  return listSiblingRoots(settings.site.root).some(lacksHooks);
}

/** User-level settings that cannot be changed, as under Nix, do not stop an install that has the project's file. */
function addUserHooks(
  settings: HostSettings,
  slot: Slot | undefined,
  keeper: Keeper,
): { file?: string; changed: boolean; notes: string[] } {
  const { host, site, config } = settings;
  try {
    const changed = writeUserHooks(host, site.env, keeper);
    return { file: config.userFile(site.env), changed, notes: [explainUserHooks(settings, slot)] };
  } catch (error) {
    if (!slot || !(error instanceof UserError)) throw error;
    return { changed: false, notes: [`Other worktrees get no hooks: ${error.message}. ${error.hint}`] };
  }
}

/** In the other checkouts it leaves what is committed, since changing that is for whoever works there. */
function uninstallHostHooks(host: Host, site: Site, keeper: Keeper): string[] {
  const files = [site.root, ...listSiblingRoots(site.root)].flatMap((root) => {
    const settings = new HostSettings(host, { ...site, root });
    const mayRemove = (path: string): boolean => root === site.root || settings.checkout?.tracked(path) === undefined;
    const holders = settings.findFilesWithHooks().filter(({ path }) => mayRemove(path));
    for (const holder of holders) settings.removeHooks(holder, keeper);
    settings.unexcludeLocalFile();
    return [...holders.map(({ path }) => path), ...uninstallSlashCommands(settings, keeper, mayRemove)];
  });
  const marks = new Marks(site.root, stateHome(site.env));
  const served = marks.read(host) ? [toUserSlot(host, site.env, "installed").path] : [];
  marks.set(host, undefined);
  return [...new Set([...files, ...served, ...removeIdleUserHooks(host, site.env, keeper)])];
}

function isSamePlace(one: Slot, other: Slot): boolean {
  return one.reach === other.reach && realPathOfFuture(one.path) === realPathOfFuture(other.path);
}
