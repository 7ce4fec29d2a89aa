// What the person should know about an installation, and must still do.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { HOST_CONFIGS } from "./host-configs";
import type { HostSettings } from "./host-settings";
import { hasComments, JsonText } from "./json-text";
import { readSettingsFile } from "./settings-file";
import type { Slot } from "./slot";

/** Returns notes that say why the hooks go in this slot. Call it before they are written. */
export function explainPlacement(settings: HostSettings, slot: Slot, askedToShare: boolean): string[] {
  const { checkout, site, host } = settings;
  const file = relative(site.root, slot.path);
  if (slot.shared && !askedToShare) {
    return [`The hooks are committed, so they stay there. To take them out: plan-auditor hooks uninstall ${host}`];
  }
  if (slot.shared) {
    return [`Commit ${file}. It does nothing for a teammate without plan-auditor. Changing it makes proofs stale.`];
  }
  if (!checkout)
    return [`This is no git checkout, so ${file} counts as a project file: changing it makes proofs stale.`];
  if (!existsSync(slot.path) || !checkout.shows(slot.path)) return [];
  return [`${file} now holds paths of this machine, so git no longer lists it. To commit it, install with --shared.`];
}

/** Says why hooks went into the user's own settings. `slot` is the project's file, if it has them too. */
export function explainUserHooks(settings: HostSettings, slot: Slot | undefined): string {
  const { localFile, sharedFile } = settings.config;
  const unusable = settings.ignoresProjectFile() ? "is not read in a linked worktree" : "is not yours alone";
  const why = slot ? "Worktrees lack the project's file" : `${localFile ?? sharedFile} ${unusable}`;
  const where = "They act in this repository and all its worktrees, and in no project where you did not install them.";
  return `${why}, so the hooks are ${slot ? "also " : ""}in your own settings. ${where}`;
}

/** Returns the warnings and the steps that the person must attend to before the installed hooks work. */
export function listHookAdvice(settings: HostSettings, slot: Slot): string[] {
  const { checkout, config, host } = settings;
  const warnings = [
    slot.reach === undefined &&
      settings.ignoresProjectFile() &&
      `In a linked worktree ${host} reads the main checkout's ${config.sharedFile}, so the hooks must be there too.`,
    !slot.shared &&
      slot.reach === undefined &&
      checkout?.shows(slot.path) &&
      `git does not ignore ${slot.path}, which holds paths of this machine. Add it to .gitignore.`,
  ];
  const steps =
    slot.reach === "user"
      ? config.userSteps
      : [
          ...config.steps,
          `For the optional MCP tools, and hooks in every repository that you seal: plan-auditor hooks install ${host} --user`,
        ];
  return [...warnings.filter((warning) => typeof warning === "string"), ...listFileWarnings(slot), ...steps];
}

/** Returns what in the slot's file may keep the hooks from running. */
export function listFileWarnings({ host, path }: Slot): string[] {
  const { offSwitch, readsComments } = HOST_CONFIGS[host];
  const { text = "" } = readSettingsFile(path);
  const [setting, offValue] = offSwitch ?? [];
  const warnings = [
    setting &&
      new JsonText(text).node(setting)?.value === offValue &&
      `"${setting.join(".")}" in ${path} switches every hook off. Remove it.`,
    !readsComments && hasComments(text) && `${path} has comments, and ${host} may not load such a file.`,
  ];
  return warnings.filter((warning) => typeof warning === "string");
}
