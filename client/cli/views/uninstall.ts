import type { Host } from "../../../shared/choices";
import type { StoredState } from "../../../shared/protocol/stored-state";
import { nameSome } from "../../../shared/text";
import { type Block, indented, toned } from "../view";
import { type HookChange, uninstallView } from "./hooks";

export interface Uninstalled {
  uninstalled: true;
  hooks: HookChange[];
  /** The unit files and links that were removed, and the pids of the daemons that were stopped. */
  units: string[];
  daemons: number[];
  stored: StoredState[];
  state_deleted: boolean;
  /** What stays: each checkout's folder of plans, hooks that are committed in other worktrees, and those of --user. */
  project_files: string[];
  committed_hooks: string[];
  user_hooks: Host[];
}

export function uninstalledView(data: Uninstalled, root: string): Block[] {
  const { hooks, units, daemons, stored, state_deleted, project_files, committed_hooks, user_hooks } = data;
  const ifAny = (items: unknown[], ...lines: string[]): string[] => (items.length > 0 ? lines : []);
  const folders = stored.map(({ state }) => state);
  const state = [
    `Seals, evidence, history and saved work: ${nameSome(folders)}`,
    "To delete them: plan-auditor uninstall --delete-state",
  ];
  const kept = [
    ...ifAny(project_files, `Your plans and settings: ${nameSome(project_files)}`),
    ...(state_deleted ? [] : ifAny(folders, ...state)),
    ...ifAny(committed_hooks, `Committed hooks, which now do nothing for you: ${nameSome(committed_hooks)}`),
    ...ifAny(user_hooks, `Your --user hooks for ${user_hooks.join(", ")}, which now leave this repository alone`),
  ];
  return [
    ...uninstallView(hooks, root),
    ...ifAny(daemons, `Stopped the daemon (pid ${daemons.join(", ")}).`),
    ...ifAny(units, `Removed ${units.join(", ")}`, "  Tell systemd: systemctl --user daemon-reload"),
    ...(state_deleted ? [...ifAny(folders, `Deleted ${nameSome(folders)}`), ...describeUniqueWork(stored)] : []),
    ...ifAny(kept, "Kept:"),
    ...indented(kept),
    "To be supervised again: plan-auditor hooks install",
  ];
}

/** What the person sees before agreeing to --delete-state. */
export function deletionView(stored: StoredState[]): Block[] {
  const unique = describeUniqueWork(stored);
  return [
    "This deletes the seals, protected tests, evidence, issues and history of:",
    ...indented(stored.map(({ root, state }) => `${root}, in ${state}`)),
    ...unique,
    ...(unique.length > 0 ? ["To see it, and how to put it back: plan-auditor changes list"] : []),
  ];
}

function describeUniqueWork(stored: StoredState[]): Block[] {
  return stored
    .flatMap(({ root, is_removed, saved_files, open_runs }) => {
      const place = is_removed ? `the removed worktree ${root}` : root;
      return [
        saved_files === null && `The ledger of ${place} cannot be read, so it may hold work that is nowhere else.`,
        saved_files?.length && `Saved work of ${place} that is nowhere else: ${nameSome(saved_files)}`,
        open_runs > 0 && `Runs of ${place} that cannot be applied without it: ${open_runs}`,
      ];
    })
    .flatMap((line) => (typeof line === "string" ? toned("warn", line) : []));
}
