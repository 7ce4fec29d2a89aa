import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { HOOK_TARGETS, HOSTS } from "../../../shared/choices";
import { EXIT } from "../../../shared/errors";
import { withKept } from "../../../shared/kept-files";
import { findGitFolders, listSiblingRoots, PINS_FOLDER } from "../../../shared/location/checkouts";
import { Marks } from "../../../shared/location/marks";
import { CONTROL_DIR } from "../../../shared/location/root";
import { stateHomeOf } from "../../../shared/location/workspace";
import { Client } from "../../client";
import { removeSignposts } from "../../signposts";
import type { CommandSpec } from "../command";
import { confirm, YES_OPTION } from "../confirm";
import { loadInstaller, toHookChangesExitCode } from "../hook-targets";
import type { Invocation } from "../invocation";
import { removeUnit } from "../systemd";
import type { Report } from "../view";
import { deletionView, type Uninstalled, uninstalledView } from "../views/uninstall";
import { removeHooksOfHosts } from "./hooks";

export const UNINSTALL_COMMAND: CommandSpec = {
  name: "uninstall",
  summary: "remove this repository's hooks, daemons and systemd units, in all its worktrees (operator)",
  options: [
    { flags: "--delete-state", summary: "also delete its seals, evidence, history and saved work" },
    YES_OPTION,
  ],
  run: runUninstall,
};

async function runUninstall(cli: Invocation): Promise<Report> {
  const { workspace, env } = cli.client;
  const deletes = cli.flag("deleteState") ?? false;
  const { stored } = await cli.call("uninstall", {});
  if (deletes && !cli.flag("yes") && !(await confirm(cli, "Delete it for good?", deletionView(stored))))
    return { data: { uninstalled: false }, view: ["Nothing was changed."], exitCode: EXIT.refused };

  const hooks = await removeHooksOfHosts(cli, [...HOOK_TARGETS]);
  // From here on no hook acts, wherever it is installed, so none starts a daemon again.
  const marks = new Marks(workspace.root, stateHomeOf(workspace));
  marks.set("uninstalled", "");
  const live = [workspace.root, ...listSiblingRoots(workspace.root)];
  const roots = [...new Set([...live, ...stored.map(({ root }) => root)])];
  const units = roots.map((root) => removeUnit(root, env));
  await cli.close();
  const daemons = await stopDaemons(cli, live);
  if (deletes) {
    for (const folder of [workspace.stateDir, ...stored.map(({ state }) => state)])
      rmSync(folder, { recursive: true, force: true });
    // Several workspaces may share a repository, and each stores its files again once it finds its pins gone.
    const gitFolder = findGitFolders(workspace.root)?.common;
    if (gitFolder) rmSync(join(gitFolder, PINS_FOLDER), { recursive: true, force: true });
    marks.set("sealed", undefined);
    removeSignposts(workspace.root, env);
  }
  const { readUserState, listCommittedHooks } = await loadInstaller();
  const data: Uninstalled = {
    uninstalled: true,
    hooks,
    units: units.flatMap(({ files }) => files),
    daemons,
    stored,
    state_deleted: deletes,
    project_files: live.map((root) => join(root, CONTROL_DIR)).filter((folder) => existsSync(folder)),
    committed_hooks: live.flatMap((root) => listCommittedHooks({ root, env })),
    user_hooks: HOSTS.filter((host) => readUserState(host, env).state !== "absent"),
  };
  const report = withKept(
    { ...data, warnings: [] },
    units.flatMap(({ kept }) => kept),
  );
  return { data: report, view: uninstalledView(data, workspace.root), exitCode: toHookChangesExitCode(hooks) };
}

/** Returns their pids. One process may serve several checkouts. */
async function stopDaemons({ client: { env } }: Invocation, roots: string[]): Promise<number[]> {
  const pids = new Set<number | undefined>();
  for (const dir of roots) pids.add(await new Client({ dir, env }).stop());
  return [...pids].filter((pid) => pid !== undefined);
}
