// The contents that a blob store leaves to git. For each pin it has a list, whose rows are the start of a content's
// SHA-256 and then git's id for it. Nothing here is trusted: the store checks whatever is read.

import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../../../../shared/errors";
import { sha256 } from "../../../base/support/digest";
import { readIfPresent, writeDurably } from "../../../base/support/files";
import type { Hash } from "../content-ref";
import type { GitHash } from "../file-content";
import { listFolder } from "../tree";
import { listObjectFolders, locateObjects } from "./object-files";
import { CANNOT_PIN, Pin } from "./pin";
import { findRow } from "./sorted-rows";

const KEY_BYTES = 12;
const ID_BYTES: Record<GitHash, number> = { sha1: 20, sha256: 32 };
const LIST_NAME = /^[0-9a-f]{16}\.(sha1|sha256)$/;
const BLOBS_PER_READ = 500;

interface PinList {
  name: string;
  path: string;
  pin: Pin;
  width: number;
  rows?: Buffer;
}

export class PinnedContents {
  private loaded: PinList[] | undefined;

  constructor(private readonly folder: string) {}

  get isEmpty(): boolean {
    return this.lists.length === 0;
  }

  get hasBrokenPin(): boolean {
    return this.lists.some(({ pin }) => !pin.isWhole);
  }

  /** Whether the content was left to git, even if it has been lost since. */
  has(hash: Hash): boolean {
    return this.lists.some((list) => findId(list, hash));
  }

  /** Returns a look-up of git's id for each content that is safely pinned. It marks the pins that it finds as in use. */
  createLookup(): (hash: Hash) => string | undefined {
    const [whole, used] = [this.lists.filter(({ pin }) => pin.isWhole), new Set<PinList>()];
    return (hash) => {
      for (const list of whole) {
        const id = findId(list, hash);
        if (!id) continue;
        if (!used.has(list)) utimesSync(list.path, new Date(), new Date());
        used.add(list);
        return id;
      }
      return undefined;
    };
  }

  /** Pins the contents, and returns the ids of those that git lacks. Returns undefined if it could pin none. */
  add(gitFolder: string, gitHash: GitHash, contents: { hash: Hash; id: string }[]): Set<string> | undefined {
    const ids = contents.map(({ id }) => id);
    const { files, missing } = locateObjects(listObjectFolders(gitFolder), ids);
    if (files.size === 0) return undefined;
    const lacking = new Set(missing);
    const rows = toSortedRows(
      contents.filter(({ id }) => !lacking.has(id)),
      KEY_BYTES + ID_BYTES[gitHash],
    );
    const name = `${sha256(rows).slice(0, 16)}.${gitHash}`;
    const pin = new Pin(gitFolder, name, gitHash);
    if (!ignoring(CANNOT_PIN, () => pin.create(files) ?? true)) return undefined;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeDurably(join(this.folder, name), rows);
    this.attachTo(gitFolder);
    return lacking;
  }

  /** Notes where git's folder is now, since a workspace may be moved, and tells each pin there that it is in use. */
  attachTo(gitFolder: string | undefined): void {
    if (gitFolder === undefined || !existsSync(this.folder)) return;
    if (this.readGitFolder() !== gitFolder) writeDurably(join(this.folder, "repository"), gitFolder);
    this.loaded = undefined;
    for (const { pin, path } of this.lists) pin.addUser(path);
  }

  /** Shares another store's pins. */
  linkFrom(source: PinnedContents): void {
    for (const { name, path } of source.lists) {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      ignoring(["EEXIST", "ENOENT"], () => linkSync(path, join(this.folder, name)));
      ignoring(["ENOENT"], () => utimesSync(path, new Date(), new Date()));
    }
    this.attachTo(this.readGitFolder() ?? source.readGitFolder());
  }

  /** Gives `save` each of these contents that git still has. It returns the hash of what it was given. */
  read(hashes: Hash[], save: (bytes: Buffer) => string): void {
    const wanted = new Set(hashes);
    for (const list of this.lists) {
      const listed = [...wanted].filter((hash) => findId(list, hash));
      for (let at = 0; at < listed.length; at += BLOBS_PER_READ) {
        const ids = listed.slice(at, at + BLOBS_PER_READ).flatMap((hash) => findId(list, hash) ?? []);
        for (const bytes of list.pin.readBlobs(ids)) wanted.delete(save(bytes));
      }
      if (listed.some((hash) => wanted.has(hash))) list.pin.markBroken();
    }
  }

  /** Lets go of the pins that hold nothing in use and are older than `beforeMs`, and renews the others. */
  prune(inUse: Set<string>, beforeMs: number): void {
    const hashes = this.lists.length > 0 ? [...inUse] : [];
    for (const list of this.lists) {
      if (hashes.some((hash) => findId(list, hash))) ignoring(CANNOT_PIN, () => list.pin.renew(listIds(list)));
      else if (statSync(list.path).mtimeMs < beforeMs) rmSync(list.path);
    }
    this.loaded = undefined;
  }

  private get lists(): PinList[] {
    this.loaded ??= listFolder(this.folder).flatMap((name) => {
      const gitHash = LIST_NAME.exec(name)?.[1] as GitHash | undefined;
      if (!gitHash) return [];
      const pin = new Pin(this.readGitFolder() ?? "/dev/null", name, gitHash);
      return { name, path: join(this.folder, name), pin, width: KEY_BYTES + ID_BYTES[gitHash] };
    });
    return this.loaded;
  }

  private readGitFolder(): string | undefined {
    return readIfPresent(join(this.folder, "repository"));
  }
}

/** Numbers sort many times faster than the hashes that they begin. */
function toSortedRows(contents: { hash: Hash; id: string }[], width: number): Buffer {
  const sorted = contents
    .map(({ hash, id }) => ({ start: Number.parseInt(hash.slice(0, 7), 16), hash, id }))
    .sort((a, b) => a.start - b.start || Number(a.hash > b.hash) - Number(a.hash < b.hash));
  const rows = Buffer.alloc(sorted.length * width);
  for (const [row, { hash, id }] of sorted.entries()) {
    rows.write(hash, row * width, KEY_BYTES, "hex");
    rows.write(id, row * width + KEY_BYTES, "hex");
  }
  return rows;
}

function readRows(list: PinList): Buffer {
  list.rows ??= ignoring(["ENOENT"], () => readFileSync(list.path)) ?? Buffer.alloc(0);
  return list.rows;
}

function findId(list: PinList, hash: Hash): string | undefined {
  const rows = readRows(list);
  const at = findRow(rows, list.width, hash.slice(0, 2 * KEY_BYTES));
  return at === undefined ? undefined : rows.toString("hex", at + KEY_BYTES, at + list.width);
}

function listIds(list: PinList): string[] {
  const [rows, { width }] = [readRows(list), list];
  return Array.from({ length: Math.floor(rows.length / width) }, (_, row) =>
    rows.toString("hex", row * width + KEY_BYTES, (row + 1) * width),
  );
}
