import { createHash, hash as hashOnce } from "node:crypto";
import { closeSync, constants, openSync, readlinkSync, readSync } from "node:fs";
import { codeOf, ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { sha256 } from "../../base/support/digest";
import { type ContentRef, toContentRef, toFileKind } from "./content-ref";
import { type LeanStats, readLeanStats } from "./lean-stats";
import { GONE, toSystemPath } from "./names";

/** There is room before the buffer for the header of a git object. */
const HEADER_BYTES = 32;
const padded = Buffer.allocUnsafe(HEADER_BYTES + (1 << 20));
const buffer = padded.subarray(HEADER_BYTES);

/** How a repository names its objects. */
export type GitHash = "sha1" | "sha256";

/** Asks for git's id of a file's bytes too, which `id` then holds. A file that is too large to keep gets none. */
export interface GitIdRequest {
  gitHash: GitHash;
  id?: string;
}

/** Hashes a file or a link afresh. Returns undefined if it has gone, and for a folder, socket, pipe or device. */
export function describeFile(root: string, path: string): ContentRef | undefined {
  const file = toSystemPath(root, path);
  const stats = ignoring([...GONE, "EACCES"], () => readLeanStats(file));
  return stats && describeContent(file, stats);
}

export function describeContent(file: string | Buffer, stats: LeanStats, git?: GitIdRequest): ContentRef | undefined {
  const type = stats.mode & constants.S_IFMT;
  try {
    if (type === constants.S_IFLNK) return toContentRef("link", sha256(readlinkSync(file, "buffer")));
    return type === constants.S_IFREG
      ? toContentRef(toFileKind(stats.mode), hashFile(file, stats.size, git))
      : undefined;
  } catch (error) {
    if (GONE.includes(codeOf(error))) return undefined;
    if (codeOf(error) !== "EACCES") throw error;
    // Any edit moves these, so a file that we may not read still makes a proof stale.
    return toContentRef("unreadable", sha256(`${stats.size} ${stats.ino} ${stats.mtimeMs} ${stats.ctimeMs}`));
  }
}

/** Returns the SHA-256 of a file. Knowing the `size` spares the read that would only find the end. */
export function hashFile(file: string | Buffer, size?: number, git?: GitIdRequest): string {
  // Should a pipe have taken the file's place, a plain open would hang.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    let part = fillBuffer(descriptor, size);
    // For a small file, making a Hash costs as much as the hashing.
    if (part.length < buffer.length) {
      if (git) git.id = hashAsBlob(git.gitHash, part.length);
      return sha256(part);
    }
    const blob = git && size && size <= LIMITS.keptFileBytes && createHash(git.gitHash).update(`blob ${size}\0`);
    const hash = createHash("sha256");
    for (; part.length > 0; part = fillBuffer(descriptor)) {
      hash.update(part);
      if (blob) blob.update(part);
    }
    if (blob) git.id = blob.digest("hex");
    return hash.digest("hex");
  } finally {
    closeSync(descriptor);
  }
}

/** Returns git's id for the first `length` bytes of the buffer. */
function hashAsBlob(gitHash: GitHash, length: number): string {
  const header = `blob ${length}\0`;
  padded.write(header, HEADER_BYTES - header.length, "latin1");
  return hashOnce(gitHash, padded.subarray(HEADER_BYTES - header.length, HEADER_BYTES + length));
}

/** Reads until the buffer is full or the file ends. */
function fillBuffer(descriptor: number, size?: number): Buffer {
  for (let filled = 0; ; ) {
    const read = readSync(descriptor, buffer, filled, buffer.length - filled, null);
    filled += read;
    if (read === 0 || filled === size || filled === buffer.length) return buffer.subarray(0, filled);
  }
}
