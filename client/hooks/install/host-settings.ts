// The files in which one host may have our hooks for one checkout. At most one of them should.
import { join } from "node:path";
import type { Host } from "../../../shared/choices";
import type { Keeper } from "../../../shared/keeper";
import { findParentWorkspaceRoot } from "../../../shared/location/checkouts";
import { realPathOfFuture, stateHome } from "../../../shared/location/home";
import { Checkout } from "./checkout";
import { HOST_CONFIGS, type HostConfig } from "./host-configs";
import type { Site } from "./installer";
import { type Holder, readHolder, removeHooks, type Slot, writeHooks } from "./slot";
import { toUserSlot } from "./user-hooks";

export class HostSettings {
  readonly config: HostConfig;
  readonly checkout: Checkout | undefined;
  readonly shared: Slot;
  private readonly local: Slot;

  constructor(
    readonly host: Host,
    readonly site: Site,
  ) {
    this.config = HOST_CONFIGS[host];
    this.checkout = Checkout.of(site);
    const { sharedFile, localFile = sharedFile } = this.config;
    const home = stateHome(site.env);
    this.shared = { host, home, site, path: join(site.root, sharedFile), shared: true };
    this.local = { host, home, site, path: join(site.root, localFile), shared: false };
  }

  findFilesWithHooks(): Holder[] {
    const { host, site, shared, local } = this;
    const slots = [shared, ...(local.path === shared.path ? [] : [local])];
    return [...slots, toUserSlot(host, site.env, { within: site.root })].flatMap((slot) => readHolder(slot) ?? []);
  }

  /** Returns the project's file in which the hooks are read, and cause no change that git sees, if there is one. */
  findPrivateSlot(): Slot | undefined {
    const { local, config, site } = this;
    const isForAllProjects = realPathOfFuture(config.userFile(site.env)) === realPathOfFuture(local.path);
    const isTracked = this.checkout?.tracked(local.path) !== undefined;
    return isForAllProjects || isTracked || this.ignoresProjectFile() ? undefined : local;
  }

  ignoresProjectFile(): boolean {
    return (this.config.readsMainCheckout && this.checkout?.isLinkedWorktree()) ?? false;
  }

  /** Whether the host reads this checkout's private file in every worktree. Outside git there are none. */
  reachesWorktrees(): boolean {
    return !this.checkout || (this.config.reachesWorktrees === true && this.checkout.isMainTop());
  }

  /** Returns the main checkout's settings, if this is a worktree in which the host runs the hooks that are there. */
  findInherited(): HostSettings | undefined {
    const root = this.config.reachesWorktrees && findParentWorkspaceRoot(this.site.root);
    const main = root ? new HostSettings(this.host, { ...this.site, root }) : undefined;
    return main?.checkout && main.reachesWorktrees() && readHolder(main.local) ? main : undefined;
  }

  /** Returns whether the team has our hooks in git, and this checkout still has them too. */
  isCommitted(): boolean {
    return readHolder(this.shared) !== undefined && this.hasTrackedHooks(this.shared.path) === true;
  }

  /** Writes our hooks into the slot's file. Returns whether the file or its lines in info/exclude changed. */
  writeHooks(slot: Slot, keeper: Keeper): boolean {
    let moved = false;
    // The file is excluded before it is written, so that git and the watcher never see it.
    const exclude = (): void => {
      moved = this.checkout?.setExcluded(slot.path, !slot.shared) ?? false;
    };
    return writeHooks(slot, keeper, exclude) || moved;
  }

  removeHooks(slot: Slot, keeper: Keeper): void {
    removeHooks(slot, keeper, this.hasTrackedHooks(slot.path) === false);
  }

  /** Lets git see the project's private file again. */
  unexcludeLocalFile(): boolean {
    return this.checkout?.setExcluded(this.local.path, false) ?? false;
  }

  /** Returns whether git's version of the file has our hooks, or undefined if the file is not tracked. */
  hasTrackedHooks(path: string): boolean | undefined {
    return this.checkout?.tracked(path)?.includes(` hook ${this.host}`);
  }
}
