import { createHash } from "node:crypto";
import { closeSync, constants, lstatSync, openSync, readlinkSync, readSync, type Stats } from "node:fs";
import { codeOf, ignoring } from "../../shared/errors";
import { isSigned, sha256, sign } from "../support/digest";
import { readIfPresent, writeCache } from "../support/files";
import { GONE, visitFiles } from "./list-files";
import { systemPath } from "./names";

/** Timestamps are coarse on some volumes, so a file changed this recently could change again unnoticed. */
const RACY_MS = 2000;
const chunk = Buffer.allocUnsafe(1 << 20);

export interface IndexedFile {
  path: string;
  /** A letter for the kind (file, executable, link, unreadable), then a hash of the content. */
  content: string;
  changedAtMs: number;
}

/** Hashes a workspace's files, reading again only those whose size, inode, mtime or ctime has moved. */
export class FileIndex {
  private known = new Map<string, [stamp: string, content: string]>();
  private unsaved = 0;

  constructor(readonly root: string) {}

  /** Every file that the fingerprint covers, sorted by path. */
  scan(isWanted: (path: string) => boolean): IndexedFile[] {
    const settledBefore = Date.now() - RACY_MS;
    const files: IndexedFile[] = [];
    const paths = visitFiles(this.root, (path, stats) => {
      const content = isWanted(path) && this.contentOf(path, stats, settledBefore);
      if (content) files.push({ path, content, changedAtMs: stats.ctimeMs });
    });
    // Only a scan that found fewer files than are known has any to forget.
    for (const path of files.length < this.known.size ? this.known.keys() : [])
      if (!paths.has(path)) this.known.delete(path);
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  // The cache decides which files are not read, so a forged one could hide an edit. It is signed.
  load(path: string, key: Uint8Array): void {
    const text = readIfPresent(path) ?? "";
    const [mac, body] = [text.slice(0, 64), text.slice(64)];
    if (isSigned(key, "file-cache", body, mac)) this.known = new Map(JSON.parse(body));
  }

  /** Writes the cache, once that would spare a later process enough hashing to be worth it. */
  save(path: string, key: Uint8Array): void {
    if (this.unsaved <= this.known.size / 100) return;
    const body = JSON.stringify([...this.known]);
    ignoring(["ENOSPC", "EDQUOT", "EROFS", "EACCES", "ENOENT"], () =>
      writeCache(path, sign(key, "file-cache", body) + body),
    );
    this.unsaved = 0;
  }

  private contentOf(path: string, stats: Stats, settledBefore: number): string | undefined {
    const stamp = stampOf(stats);
    const cached = this.known.get(path);
    if (cached?.[0] === stamp) return cached[1];
    const content = describeContent(systemPath(this.root, path), stats);
    if (content && stats.ctimeMs < settledBefore) {
      this.known.set(path, [stamp, content]);
      this.unsaved += 1 + stats.size / 100_000;
    }
    return content;
  }
}

/** One file's content, read afresh. Undefined if it is no file or link. */
export function describeFile(root: string, path: string): string | undefined {
  const file = systemPath(root, path);
  const stats = ignoring([...GONE, "EACCES"], () => lstatSync(file, { throwIfNoEntry: false }));
  return stats && describeContent(file, stats);
}

function stampOf({ size, ino, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}

/** Undefined for a file that has just gone, and for sockets, pipes and devices. */
function describeContent(file: string | Buffer, stats: Stats): string | undefined {
  try {
    if (stats.isSymbolicLink()) return `l${sha256(readlinkSync(file, "buffer"))}`;
    return stats.isFile() ? `${stats.mode & 0o100 ? "x" : "f"}${hashFile(file)}` : undefined;
  } catch (error) {
    if (GONE.includes(codeOf(error))) return undefined;
    // Any edit moves the stamp, so a file that we may not read still makes a proof stale.
    if (codeOf(error) === "EACCES") return `u${sha256(stampOf(stats))}`;
    throw error;
  }
}

export function hashFile(file: string | Buffer): string {
  // Should a pipe have taken the file's place, a plain open would hang.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const hash = createHash("sha256");
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
    return hash.digest("hex");
  } finally {
    closeSync(descriptor);
  }
}
