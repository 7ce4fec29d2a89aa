import type { Host } from "../../../shared/choices";
import { UserError } from "../../../shared/errors";
import { realPathOfFuture } from "../../../shared/location/home";
import { type Holder, HostSettings, type Slot } from "./host-settings";
import type { HookState, Installer, InstallOptions } from "./installer";
import { adviceFor, notesOnPlacement } from "./notes";
import { installSlashCommands, uninstallSlashCommands } from "./slash-commands";

export function hostInstaller(host: Host): Installer {
  return {
    install: (site, options) => install(new HostSettings(host, site), options),
    uninstall: (site) => uninstall(new HostSettings(host, site)),
    status: (site) => status(new HostSettings(host, site)),
  };
}

function install(settings: HostSettings, { shared }: InstallOptions): HookState & { changed: boolean } {
  // One person's install must not take the team's hooks out of git.
  const slot = shared || settings.isCommitted() ? settings.shared : settings.privateSlot();
  const others = settings.holders().filter((holder) => !isSamePlace(holder, slot));
  const placement = notesOnPlacement(settings, slot, shared);
  const changed = settings.put(slot) || others.length > 0;
  for (const other of others) settings.takeOut(other);
  if (slot.shared || slot.within !== undefined) settings.unexclude();
  const commands = installSlashCommands(settings, shared);
  const notes = [...placement, ...commands.notes, ...adviceFor(settings, slot)];
  return { state: "installed", changed: changed || commands.changed, files: [slot.path], notes };
}

function uninstall(settings: HostSettings): string[] {
  const holders = settings.holders();
  for (const holder of holders) settings.takeOut(holder);
  settings.unexclude();
  return [...holders.map(({ path }) => path), ...uninstallSlashCommands(settings)];
}

function status(settings: HostSettings): HookState {
  const repair = `plan-auditor hooks install ${settings.host}`;
  try {
    const holders = settings.holders();
    const files = holders.map(({ path }) => path);
    const [first] = holders;
    if (!first) return { state: "absent", files, notes: [] };
    if (holders.length > 1) {
      return { state: "outdated", files, notes: [`Each hook runs more than once. Run: ${repair}`] };
    }
    const slot = currentForm(settings, first);
    if (slot) return { state: "installed", files, notes: adviceFor(settings, slot) };
    return { state: "outdated", files, notes: [`They were edited, or name another installation. Run: ${repair}`] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { state: "outdated", files: [], notes: [`${error.message}. ${error.hint}`] };
  }
}

/** The form in which the file has exactly what we would write now. Some hosts have one file for both forms. */
function currentForm({ profile }: HostSettings, holder: Holder): Slot | undefined {
  const forms = holder.shared && !profile.localFile ? [holder, { ...holder, shared: false }] : [holder];
  return forms.find((form) => profile.format.withOurs(holder, form) === holder.text);
}

function isSamePlace(one: Slot, other: Slot): boolean {
  return one.within === other.within && realPathOfFuture(one.path) === realPathOfFuture(other.path);
}
