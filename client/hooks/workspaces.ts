// Which workspace holds a file or a folder. An agent that changes its folder must not walk out of its supervision.
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { ignoring } from "../../shared/errors";
import { findParentWorkspaceRoot, nameRepository } from "../../shared/location/checkouts";
import type { Environment } from "../../shared/location/home";
import { CONTROL_DIR, findHoldingRoot, findRoot, isDirectory, isInside } from "../../shared/location/root";
import { locateWorkspace, stateFiles } from "../../shared/location/workspace";
import type { Reading } from "./adapter";
import { covers, type Placement } from "./covers";

export class Workspaces {
  /** The workspace that the conversation began in, unless this hook does not cover it. */
  readonly home: string | undefined;
  private readonly covered = new Map<string, boolean>();

  constructor(
    private readonly reading: Reading,
    private readonly placement: Placement,
    remembered: string | undefined,
    private readonly env: Environment,
  ) {
    const home = this.findHome(remembered);
    this.home = home !== undefined && this.isCovered(home) ? home : undefined;
  }

  /** Lists the workspaces that judge what is done at an absolute path. One inside the home is the home's too. */
  listHolders(path: string | undefined): string[] {
    const { home } = this;
    const root = path === home ? home : isPath(path) ? findHoldingRoot(path, this.env) : undefined;
    if (root === undefined) return [];
    if (root === home || (home !== undefined && nameRepository(root) === nameRepository(home))) return [root];
    const outer = home !== undefined && isInside(home, root) && !findParentWorkspaceRoot(root) ? [home] : [];
    return this.hasState(root) && this.isCovered(root) ? [root, ...outer] : outer;
  }

  /** Lists the other folders that the host has open, where they are supervised. */
  listOthersOpened(): string[] {
    const roots = (this.reading.otherDirs ?? []).flatMap((folder) => this.findRootAround(folder) ?? []);
    return roots.filter((root) => this.isSupervised(root) && this.isCovered(root));
  }

  isCovered(root: string): boolean {
    const isCovered = this.covered.get(root) ?? (isDirectory(root) && covers(this.placement, root, this.env));
    this.covered.set(root, isCovered);
    return isCovered;
  }

  private findHome(remembered: string | undefined): string | undefined {
    const { projectDir, cwd, otherDirs = [] } = this.reading;
    const { dir, within } = this.placement;
    if (dir !== undefined) return findRoot(dir, process.cwd(), this.env);
    const opened = this.findRootAround(projectDir);
    if (opened && this.isSupervised(opened) && this.isCovered(opened)) return opened;
    if (isFolder(remembered) && this.isCovered(remembered)) return remembered;
    const start = projectDir ?? cwd;
    if (isFolder(within) && isFolder(start) && isInside(realpathSync.native(within), realpathSync.native(start)))
      return realpathSync.native(within);
    const others = [cwd, ...otherDirs, process.cwd()].map((folder) => this.findRootAround(folder));
    const around = [opened, ...others].filter((root) => root !== undefined);
    return around.find((root) => this.isSupervised(root)) ?? around[0];
  }

  private findRootAround(folder: string | undefined): string | undefined {
    return isFolder(folder) ? findRoot(undefined, folder, this.env) : undefined;
  }

  private isSupervised(root: string): boolean {
    return isDirectory(join(root, CONTROL_DIR)) || this.hasState(root);
  }

  /** A new worktree has none of its own yet. */
  private hasState(root: string): boolean {
    const hasLedger = (each: string | undefined): boolean =>
      each !== undefined &&
      (ignoring(["state_unavailable"], () => existsSync(stateFiles(locateWorkspace(each, this.env)).ledger)) ?? false);
    return hasLedger(root) || hasLedger(findParentWorkspaceRoot(root));
  }
}

function isPath(path: string | undefined): path is string {
  return path !== undefined && isAbsolute(path) && !path.includes("\0");
}

function isFolder(path: string | undefined): path is string {
  return isPath(path) && isDirectory(path);
}
