// Claude Code's /issue:plan and /issue:queue. A folder under .claude/commands is the part before the colon.
import { join, relative } from "node:path";
import { ignoring } from "../../../shared/errors";
import { bundlePath } from "../../../shared/installation";
import type { Keeper } from "../../../shared/keeper";
import { quoteCommand } from "../../../shared/text";
import { isOnPath } from "./detect";
import type { HostSettings } from "./host-settings";
import type { Site } from "./installer";
import { isLink, readSettingsFile, removeSettingsFile, writeSettingsFile } from "./settings-file";
import { IF_NOT_STARTED, SLASH_COMMANDS } from "./slash-texts";

const FOLDER = ".claude/commands/issue";
const MARK = "<!-- Written by plan-auditor hooks install. Remove this line to keep your edits. -->";

/** Like the hooks, they are kept out of git unless they are `shared`. */
export function installSlashCommands(
  { host, site, checkout }: HostSettings,
  shared: boolean,
  keeper: Keeper,
): { changed: boolean; notes: string[] } {
  const [notes, seen] = [[] as string[], [] as string[]];
  let changed = false;
  for (const name of host === "claude" ? Object.keys(SLASH_COMMANDS) : []) {
    const path = join(site.root, FOLDER, `${name}.md`);
    const file = relative(site.root, path);
    const found = inspect(path);
    if (found.isForeign)
      notes.push(`${file} is not ours, and was left as it is. Move it away to get our /issue:${name}.`);
    if (found.isForeign || (!shared && checkout?.tracked(path) !== undefined)) {
      checkout?.setExcluded(path, false);
      continue;
    }
    const text = textOf(name, shared, site);
    // First, so that git and the watcher never see the file.
    const moved = checkout?.setExcluded(path, !shared) ?? false;
    if (text === found.text && !moved) continue;
    keeper.write(path, text, () => writeSettingsFile(path, text));
    changed = true;
    if (checkout?.shows(path) ?? true) seen.push(file);
  }
  if (seen.length > 0)
    notes.push(
      `Writing ${seen.join(" and ")} changed the project's files, which makes proofs stale.${shared ? " Commit them." : ""}`,
    );
  return { changed, notes };
}

/** Returns the files that it removed. */
export function uninstallSlashCommands(
  { host, site, checkout }: HostSettings,
  keeper: Keeper,
  mayRemove: (path: string) => boolean,
): string[] {
  return (host === "claude" ? Object.keys(SLASH_COMMANDS) : []).flatMap((name) => {
    const path = join(site.root, FOLDER, `${name}.md`);
    const { text, isForeign } = inspect(path);
    const isOurs = text !== undefined && !isForeign && mayRemove(path);
    if (isOurs && !keeper.isUnedited(path, [textOf(name, true, site), textOf(name, false, site)]))
      keeper.keep(path, { willBeGone: true });
    if (isOurs) removeSettingsFile(path, site.root);
    checkout?.setExcluded(path, false);
    return isOurs ? path : [];
  });
}

/** The name on PATH outlasts an upgrade, so the private form has this installation's paths only as its other choice. */
function textOf(name: string, shared: boolean, site: Site): string {
  const paths = quoteCommand([process.execPath, bundlePath("cli")]);
  const [program, other] = shared || isOnPath("plan-auditor", site) ? ["plan-auditor", paths] : [paths, "plan-auditor"];
  const moved = shared ? "" : `If that program is not found, give the same arguments to: ${other}\n\n`;
  return `${SLASH_COMMANDS[name]?.({ program, prefix: "/issue:" })}\n${moved}${IF_NOT_STARTED}\n\n${MARK}\n`;
}

function inspect(path: string): { text: string | undefined; isForeign: boolean } {
  const file = ignoring(["invalid_settings"], () => readSettingsFile(path));
  return { text: file?.text, isForeign: !file || isLink(path) || file.text?.includes(MARK) === false };
}
