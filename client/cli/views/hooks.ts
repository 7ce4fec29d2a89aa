import { relative } from "node:path";
import type { HookTarget } from "../../../shared/choices";
import type { ErrorData } from "../../../shared/errors";
import { isInside } from "../../../shared/location/root";
import type { HookState } from "../../hooks/install/installer";
import { type Block, indented, toned } from "../view";

export interface HookRow extends HookState {
  host: HookTarget;
}

/** What a command did for one host. With an `error`, the state is the one that it left. */
export interface HookChange extends HookRow {
  changed: boolean;
  error?: ErrorData;
}

/** These views have no `root` for the hooks of --user. */
export function installView(changes: HookChange[], root?: string): Block[] {
  return changes.flatMap(({ host, changed, files, notes, error }) => {
    if (error) return failureView(`Could not install the ${host} hooks`, error);
    const outcome = changed ? `Installed the ${host} hooks in` : `The ${host} hooks are already in`;
    return [toned("good", `${outcome} ${nameFiles(files, root)}`), ...indented(notes)];
  });
}

export function uninstallView(changes: HookChange[], root?: string): Block[] {
  const blocks = changes.flatMap(({ host, changed, files, notes, error }) => {
    if (error) return failureView(`Could not remove the ${host} hooks`, error);
    return changed ? [`Removed the ${host} hooks from ${nameFiles(files, root)}`, ...indented(notes)] : [];
  });
  return blocks.length > 0 ? blocks : ["There were no hooks to remove."];
}

export function hookStatusView(rows: (HookRow & { found: boolean })[], root?: string): Block[] {
  const table = rows.map(({ host, state, files }) => [host, state, nameFiles(files, root)]);
  const advice = rows.flatMap(({ host, state, found, notes }) => {
    const install = `plan-auditor hooks install ${host}${root === undefined ? " --user" : ""}`;
    const offer = state === "absent" && found ? [`It is in use here. Run: ${install}`] : [];
    return notes.length + offer.length > 0 ? ["", `${host}:`, ...indented([...offer, ...notes])] : [];
  });
  return [{ head: ["HOST", "STATE", "FILES"], rows: table }, ...advice];
}

function failureView(what: string, { message, hint }: ErrorData): Block[] {
  return [toned("bad", `${what}: ${message}`), ...indented(hint ? [hint] : [])];
}

function nameFiles(files: string[], root: string | undefined): string {
  return files.map((file) => (root !== undefined && isInside(root, file) ? relative(root, file) : file)).join(", ");
}
