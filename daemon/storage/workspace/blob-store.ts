// Copies of files, named by their SHA-256. A record that names one vouches for it, so each is checked as it is read.
// Most of a large tree is pinned in git instead, and a file of it is copied here when it is first read.

import {
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { threadId } from "node:worker_threads";
import { ignoring, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { sha256 } from "../../base/support/digest";
import { type ContentKind, type ContentRef, type Hash, toContentRef, toFileKind, toHash } from "./content-ref";
import { type ManifestEntry, parseManifest, toManifest } from "./manifests";
import { PinnedContents } from "./pins/pinned-contents";
import { listFolder } from "./tree";

const UNREADABLE = ["ENOENT", "ENOTDIR", "ELOOP", "EACCES", "EISDIR", "EINVAL"];

export class BlobStore {
  readonly pinned: PinnedContents;

  constructor(readonly folder: string) {
    this.pinned = new PinnedContents(join(folder, "pins"));
  }

  /** Stores the bytes and returns their hash. `isDurable` waits for the disk, which is too slow for a whole tree. */
  put(bytes: Uint8Array | string, isDurable: boolean = false): string {
    const hash = sha256(bytes);
    if (this.renewBlob(hash, Buffer.byteLength(bytes))) return hash;
    const [path, draft] = [this.toPath(hash), `${this.toPath(hash)}.${process.pid}-${threadId}`];
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, bytes, { mode: 0o600, flush: isDurable });
    renameSync(draft, path);
    return hash;
  }

  /**
   * Stores a file or a link, and returns a reference to it, or undefined if it is gone, unreadable or too large.
   * `known` is its content at the last scan, which spares reading a file that is stored already.
   */
  putFile(file: string | Buffer, known?: ContentRef, isDurable: boolean = false): ContentRef | undefined {
    const found = ignoring(UNREADABLE, (): [kind: ContentKind, source: Buffer | ContentRef] | undefined => {
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (stats?.isSymbolicLink()) return ["link", readlinkSync(file, "buffer")];
      if (!stats?.isFile() || stats.size > LIMITS.keptFileBytes) return undefined;
      return [toFileKind(stats.mode), known && this.renewBlob(toHash(known), stats.size) ? known : readFileSync(file)];
    });
    if (!found) return undefined;
    const [kind, source] = found;
    return toContentRef(kind, typeof source === "string" ? toHash(source) : this.put(source, isDurable));
  }

  /** Returns the bytes, or undefined if they were never stored, have been lost or altered, or are over `maxBytes`. */
  find(hash: Hash, maxBytes?: number): Buffer | undefined {
    this.copyPinned([hash]);
    if (maxBytes !== undefined && (statSync(this.toPath(hash), { throwIfNoEntry: false })?.size ?? 0) > maxBytes)
      return undefined;
    const bytes = ignoring(UNREADABLE, () => readFileSync(this.toPath(hash)));
    return bytes && sha256(bytes) === hash ? bytes : undefined;
  }

  /** Opens a blob for reading in part, which does not check it. The caller closes it. */
  open(hash: Hash): number | undefined {
    return ignoring(UNREADABLE, () => openSync(this.toPath(hash), "r"));
  }

  /** Copies those of these contents that only git holds. Many at once cost far less than each alone. */
  copyPinned(hashes: Hash[]): void {
    const lacking = hashes.filter((hash) => !this.has(hash));
    if (lacking.length > 0) this.pinned.read(lacking, (bytes) => this.put(bytes));
  }

  /** Lists the contents that have a copy here. */
  listHashes(): Set<string> {
    const prefixes = listFolder(this.folder).filter(({ length }) => length === 2);
    return new Set(prefixes.flatMap((prefix) => listFolder(join(this.folder, prefix)).map((rest) => prefix + rest)));
  }

  /** Whether the content has a copy here. */
  has(hash: Hash): boolean {
    return existsSync(this.toPath(hash));
  }

  /** Returns the bytes, or throws if they are lost. `what` names them for the error. */
  read(hash: Hash, what: string): Buffer {
    const bytes = this.find(hash);
    if (bytes) return bytes;
    const lost = this.pinned.has(hash)
      ? `git no longer has the sealed form of ${what}, as when .git is deleted`
      : `the kept copy of ${what} is missing or was altered, or the file had over ${LIMITS.keptFileBytes} bytes`;
    throw new UserError(
      "contents_lost",
      lost,
      'The operator can seal the files as they are now: plan-auditor plan amend --reason "..."',
    );
  }

  putManifest(files: ManifestEntry[]): string {
    return this.put(toManifest(files.toSorted((a, b) => (a.path < b.path ? -1 : 1))), true);
  }

  readManifest(hash: Hash): ManifestEntry[] {
    return parseManifest(this.read(hash, "a list of files").toString());
  }

  /** Gives this store a hard link to another's blob. Nothing is ever written to one, so they can share it. */
  linkFrom(source: BlobStore, hash: Hash): void {
    source.copyPinned([hash]);
    mkdirSync(dirname(this.toPath(hash)), { recursive: true, mode: 0o700 });
    ignoring(["EEXIST", "ENOENT"], () => linkSync(source.toPath(hash), this.toPath(hash)));
    ignoring(["ENOENT"], () => this.touchBlob(hash));
  }

  /** Removes what is not in use, unless it was put here since `beforeMs`, for a record that may yet be written. */
  prune(inUse: Set<string>, beforeMs: number): void {
    for (const hash of this.listHashes()) if (!inUse.has(hash)) removeIfOlder(this.toPath(hash), beforeMs);
    this.pinned.prune(inUse, beforeMs);
  }

  /** Marks a blob as in use, and returns whether it is there. The size reveals a copy that a power cut left empty. */
  private renewBlob(hash: Hash, size: number): boolean {
    if (statSync(this.toPath(hash), { throwIfNoEntry: false })?.size !== size) return false;
    this.touchBlob(hash);
    return true;
  }

  private touchBlob(hash: Hash): void {
    utimesSync(this.toPath(hash), new Date(), new Date());
  }

  private toPath(hash: Hash): string {
    return join(this.folder, hash.slice(0, 2), hash.slice(2));
  }
}

export function removeIfOlder(path: string, beforeMs: number): void {
  if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < beforeMs)
    rmSync(path, { force: true, recursive: true });
}
