// A pin is a bare repository inside git's folder, made of hard links to the files that hold some objects. Git never
// writes to those files, so the objects outlive `git gc` and any rewrite, with no ref that could be pushed or deleted.
// The links lie in git's folder since only there are they sure to be on the same volume, and to count as no space.

import { existsSync, linkSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ignoring } from "../../../../shared/errors";
import { PINS_FOLDER } from "../../../../shared/location/checkouts";
import { shortHash } from "../../../../shared/location/identity";
import { readIfPresent } from "../../../base/support/files";
import type { GitHash } from "../file-content";
import { type GitResult, runGitWith } from "../git";
import { listFolder } from "../tree";
import { listObjectFiles, listObjectFolders, locateObjects } from "./object-files";

/** Git has just repacked, its folder is read-only, or the volume has no hard links. */
export const CANNOT_PIN = ["ENOENT", "ENOTDIR", "EACCES", "EROFS", "EPERM", "EXDEV", "EMLINK", "ENOTSUP", "ENOSYS"];
/** Starts the name of a pack of the objects that git has dropped. */
const OWN_PACK = "pack/dropped";

export class Pin {
  private readonly folder: string;
  private readonly objects: string;

  constructor(
    private readonly gitFolder: string,
    name: string,
    private readonly gitHash: GitHash,
  ) {
    this.folder = join(gitFolder, PINS_FOLDER, name);
    this.objects = join(this.folder, "objects");
  }

  /** Whether it was made in full, and has not failed since. */
  get isWhole(): boolean {
    return existsSync(join(this.folder, "whole"));
  }

  /** Makes the pin from git's files, as `locateObjects` found them. */
  create(files: Map<string, string>): void {
    this.prepare();
    this.linkFiles(files);
    writeFileSync(join(this.folder, "whole"), "");
  }

  markBroken(): void {
    ignoring(CANNOT_PIN, () => rmSync(join(this.folder, "whole")));
  }

  /** Keeps the pin for as long as the file `user` exists. */
  addUser(user: string): void {
    const note = join(this.folder, "users", shortHash(user));
    if (!existsSync(note)) ignoring(CANNOT_PIN, () => writeFileSync(note, user));
  }

  /** Returns the blobs that the pin, or else the repository, can give. Unlike the repository, it never fetches one. */
  readBlobs(ids: string[]): Buffer[] {
    ignoring(CANNOT_PIN, () => this.prepare());
    const { stdout } = this.runGit(ids, "cat-file", "--buffer", "--batch=%(objectsize)");
    const blobs: Buffer[] = [];
    for (let at = 0, end = stdout.indexOf("\n"); end >= 0; end = stdout.indexOf("\n", at)) {
      // Of a missing object, git prints a line of text in place of the size.
      const size = Number(stdout.toString("latin1", at, end));
      if (size >= 0) blobs.push(stdout.subarray(end + 1, end + 1 + size));
      at = size >= 0 ? end + size + 2 : end + 1;
    }
    return blobs;
  }

  /** Moves to the files that git has now, so that an old pack takes no space. What git has dropped is packed apart. */
  renew(ids: string[]): void {
    const current = locateObjects(listObjectFolders(this.gitFolder), ids);
    const dropped = locateObjects([this.objects], current.missing);
    if (dropped.missing.length > 0) this.markBroken();
    let own = [...dropped.files.keys()];
    if (own.some((name) => !name.startsWith(OWN_PACK))) {
      const lost = new Set(dropped.missing);
      const saved = current.missing.filter((id) => !lost.has(id));
      mkdirSync(join(this.objects, "pack"), { recursive: true });
      const { status, stdout } = this.runGit(saved, "pack-objects", "--quiet", join(this.objects, OWN_PACK));
      if (status !== 0) return;
      const packs = stdout.toString().match(/\w+/g) ?? [];
      own = packs.flatMap((id) => [`${OWN_PACK}-${id}.pack`, `${OWN_PACK}-${id}.idx`]);
    }
    this.linkFiles(current.files);
    for (const name of listObjectFiles(this.objects))
      if (!current.files.has(name) && !own.includes(name)) rmSync(join(this.objects, name), { force: true });
  }

  private prepare(): void {
    if (existsSync(join(this.folder, "HEAD"))) return;
    // Not recursive, since a `.git` that was deleted must not come back.
    for (const part of ["..", ".", "refs", "users", "objects", "objects/info"])
      ignoring(["EEXIST"], () => mkdirSync(join(this.folder, part)));
    writeFileSync(join(this.objects, "info/alternates"), "../../../objects\n");
    const format = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
    writeFileSync(join(this.folder, "config"), `${this.gitHash === "sha256" ? format : ""}[core]\nbare = true\n`);
    writeFileSync(join(this.folder, "HEAD"), "ref: refs/heads/none\n");
  }

  private linkFiles(files: Map<string, string>): void {
    for (const part of new Set([...files.keys()].map(dirname)))
      mkdirSync(join(this.objects, part), { recursive: true });
    for (const [name, source] of files) {
      const link = `${this.objects}/${name}`;
      const linked = statSync(link, { throwIfNoEntry: false });
      if (linked && linked.ino === statSync(source).ino) continue;
      if (linked) rmSync(link, { force: true });
      ignoring(["EEXIST"], () => linkSync(source, link));
    }
  }

  private runGit(ids: string[], ...args: string[]): GitResult {
    return runGitWith({ input: Buffer.from(`${ids.join("\n")}\n`) }, "/", `--git-dir=${this.folder}`, ...args);
  }
}

/** Removes a repository's pins that have no user left. One that has had a new user since `beforeMs` stays. */
export function releasePins(gitFolder: string, beforeMs: number): void {
  for (const name of listFolder(join(gitFolder, PINS_FOLDER))) {
    const users = join(gitFolder, PINS_FOLDER, name, "users");
    const isUsed = listFolder(users).some((note) => existsSync(readIfPresent(join(users, note)) ?? ""));
    if (!isUsed && (statSync(users, { throwIfNoEntry: false })?.mtimeMs ?? 0) < beforeMs)
      rmSync(dirname(users), { recursive: true, force: true });
  }
}
