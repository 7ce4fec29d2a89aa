// The paths that were touched since the journal last asked. It answers only when it can vouch that there are no others.
// Paths are byte strings.
import { accessSync, constants, statfsSync } from "node:fs";
import { basename } from "node:path";
import { ignoring } from "../../../shared/errors";
import { isLinkedWorktree } from "../../../shared/location/checkouts";
import { isInside } from "../../../shared/location/root";
import type { Touched } from "../../state/context/services";
import { toSystemPath, toText } from "../../storage/workspace/names";
import { toParentFolder } from "../../storage/workspace/tree";
import { ListingRules } from "./listing-rules";

/** With more than this, a scan of every file is about as fast. */
const MAX_TOUCHED = 2000;
const MAX_IGNORED_FILES = 20_000;
/** By statfs(2), the volumes that only this kernel writes to: ext4, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS, bcachefs. */
const LOCAL_VOLUMES = [0xef53, 0x58465342, 0x9123683e, 0x1021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e];

export class TouchLog {
  private readonly paths = new Set<string>();
  private readonly removedFolders = new Set<string>();
  /** The folders that have no watch, since they seem ignored, and those of them that git has not confirmed. */
  private readonly skipped = new Set<string>();
  private readonly unconfirmed = new Set<string>();
  private readonly worktrees = new Set<string>();
  /** The folders in which a `.git` was seen. */
  private readonly checkouts = new Set<string>();
  private readonly ignoredFiles = new Set<string>();
  private rules: ListingRules | undefined;
  private isComplete = false;
  /** Only inotify queues an event before the write returns. */
  private isBlind = process.platform !== "linux";

  constructor(private readonly root: string) {}

  /** Notes an event. `isNewEntry`: what has this name may have come, gone or been replaced. */
  touch(path: string, isNewEntry: boolean): void {
    const name = basename(path);
    if (name === ".git") this.checkouts.add(toParentFolder(path));
    if (name === ".git" || name === ".gitignore") this.rules = undefined;
    if (isNewEntry) for (const known of [this.ignoredFiles, ...this.listSkippedSets()]) known.delete(path);
    if (!this.isComplete || this.ignoredFiles.has(path)) return;
    if (this.paths.add(path).size > MAX_TOUCHED) this.isComplete = false;
  }

  /** Notes a folder that is about to be watched. One that can be entered but not read hides its tracked files. */
  noteFolder(folder: string): void {
    if (this.isBlind) return;
    const place = toSystemPath(this.root, folder);
    const allows = (mode: number): boolean => ignoring(["EACCES"], () => accessSync(place, mode) ?? true) ?? false;
    const isLocal = LOCAL_VOLUMES.includes(statfsSync(place).type >>> 0);
    this.isBlind = !isLocal || (!allows(constants.R_OK) && allows(constants.X_OK));
  }

  noteSkipped(folder: string): void {
    this.skipped.add(folder);
    this.unconfirmed.add(folder);
  }

  /** Notes that a watched folder has gone, moved or been replaced, which its files get no events for. */
  noteRemoved(folder: string): void {
    if (this.isComplete) this.removedFolders.add(folder);
    for (const known of [this.ignoredFiles, ...this.listSkippedSets()])
      for (const path of known) if (isInside(folder, path)) known.delete(path);
  }

  /** Notes that events were lost. A folder may now lack its watch, so only a new watcher can vouch again. */
  giveUp(): void {
    this.isBlind = true;
  }

  /** Returns what was touched since the last call, or undefined if that is not known. `watch` adds a skipped folder. */
  take(watch: (folder: string) => void): Touched | undefined {
    if (this.isBlind) return undefined;
    for (const folder of this.worktrees) if (!this.isWorktree(folder)) this.unconfirmed.add(folder);
    this.askGit(() => {
      if (!this.rules?.isCurrent()) this.rules = undefined;
      while (!this.rules || this.unconfirmed.size > 0) this.confirmSkipped(this.rules ?? this.renewRules(), watch);
    });
    const touched = { paths: [...this.paths], removedFolders: [...this.removedFolders] };
    const isKnown = this.isComplete && !this.isBlind;
    this.paths.clear();
    this.removedFolders.clear();
    this.isComplete = this.rules !== undefined;
    return isKnown ? touched : undefined;
  }

  /** Returns those of these files that a scan would list, or undefined if that is not known. */
  dropIgnored(files: string[]): string[] | undefined {
    const listed = this.askGit(() => this.rules?.dropIgnored(files, "files"));
    if (!listed) return undefined;
    if (this.ignoredFiles.size > MAX_IGNORED_FILES) this.ignoredFiles.clear();
    for (const file of files) this.ignoredFiles.add(file);
    for (const file of listed) this.ignoredFiles.delete(file);
    return listed;
  }

  /** Files may have come into view with no event, so what was touched so far no longer says all. */
  private renewRules(): ListingRules {
    this.isComplete = false;
    this.ignoredFiles.clear();
    for (const folder of this.skipped) this.unconfirmed.add(folder);
    this.rules = new ListingRules(this.root, "", [...this.checkouts]);
    return this.rules;
  }

  /** The watcher's filter only guesses at git's rules. This watches each folder that it was wrong to skip. */
  private confirmSkipped(rules: ListingRules, watch: (folder: string) => void): void {
    const listed = rules.dropIgnored([...this.unconfirmed], "folders");
    for (const folder of this.unconfirmed) this.worktrees.delete(folder);
    this.unconfirmed.clear();
    for (const folder of listed) {
      if (this.isWorktree(folder)) this.worktrees.add(folder);
      else if (this.skipped.delete(folder)) watch(folder);
    }
  }

  /** Returns undefined if git fails. The scan of every file then says why. */
  private askGit<T>(ask: () => T): T | undefined {
    const answered = ignoring(["scan_failed", "EACCES", "ELOOP"], () => ({ answer: ask() }));
    if (!answered) [this.rules, this.isComplete] = [undefined, false];
    return answered?.answer;
  }

  private listSkippedSets(): Set<string>[] {
    return [this.skipped, this.unconfirmed, this.worktrees];
  }

  private isWorktree(folder: string): boolean {
    return isLinkedWorktree(`${this.root}/${toText(folder)}`);
  }
}
