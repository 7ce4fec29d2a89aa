// Reads a commit's files out of git. Paths are byte strings, relative to `folder`.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../../shared/errors";
import { sha256 } from "../../base/support/digest";
import { hashFile } from "./file-content";
import { type GitOptions, runGitWith } from "./git";
import { toSystemPath, toText } from "./names";
import { readPlainRepository } from "./plain-repository";

export const SUBMODULE = "160000";
const BATCH_BYTES = 64_000_000;
const PLAIN_CHECKOUT = ["core.sparseCheckout=false", "core.splitIndex=false", "core.hooksPath=/dev/null"];

export interface TreeEntry {
  mode: string;
  id: string;
  size: number;
  path: string;
}

export function listTree(folder: string, commit: string): TreeEntry[] {
  const lines = runGitOrThrow({}, folder, "ls-tree", "-r", "-l", "-z", commit)
    .toString("latin1")
    .split("\0")
    .slice(0, -1);
  return lines.map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , id = "", size] = line.slice(0, tab).split(/ +/);
    return { mode, id, size: Number(size) || 0, path: line.slice(tab + 1) };
  });
}

/** Returns the SHA-256 of each blob as it is stored, by its id. */
export function hashBlobs(folder: string, entries: TreeEntry[]): Map<string, string> {
  const hashes = new Map<string, string>();
  for (const batch of splitIntoBatches(entries)) {
    const output = runGitOrThrow({ input: toInput(batch.map(({ id }) => `${id}\n`)) }, folder, "cat-file", "--batch");
    let offset = 0;
    for (const { id, size } of batch) {
      const header = `${id} blob ${size}\n`;
      if (output.toString("latin1", offset, offset + header.length) !== header)
        throw createUnreadableError(`${id} is missing`);
      offset += header.length;
      hashes.set(id, sha256(output.subarray(offset, offset + size)));
      offset += size + 1;
    }
  }
  return hashes;
}

/** Returns the id that `git add` would give each working file, after line-ending conversion and filters. */
export function computeGitIds(folder: string, paths: string[]): string[] {
  if (paths.length === 0) return [];
  // These paths are read from the top of the repository, in C quoting.
  const prefix = readPrefix(folder);
  const toOctal = (char: string): string => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const input = toInput(paths.map((path) => `"${(prefix + path).replace(/[^\w./-]/g, toOctal)}"\n`));
  return runGitOrThrow({ input }, folder, "hash-object", "--stdin-paths").toString().split("\n");
}

/** Returns the SHA-256 of each regular file as a checkout of the commit would write it. */
export function hashCheckedOut(folder: string, commit: string, paths: string[]): string[] {
  if (paths.length === 0) return [];
  return withCheckout(folder, commit, paths, (tree) => paths.map((path) => hashFile(toSystemPath(tree, path))));
}

/** Gives `use` a temporary folder with these files of the commit, written under the commit's own attributes. */
export function withCheckout<T>(folder: string, commit: string, paths: string[], use: (tree: string) => T): T {
  const scratch = mkdtempSync(join(tmpdir(), "plan-auditor-commit-"));
  try {
    const [index, tree, prefix] = [join(scratch, "index"), join(scratch, "tree"), readPrefix(folder)];
    mkdirSync(tree);
    // In the real work tree git would read its .gitattributes in place of the commit's.
    const gitDir =
      readPlainRepository(folder)?.gitFolder ??
      runGitOrThrow({}, folder, "rev-parse", "--absolute-git-dir").toString().slice(0, -1);
    const apart = [`--git-dir=${gitDir}`, `--work-tree=${tree}`, ...PLAIN_CHECKOUT.flatMap((line) => ["-c", line])];
    runGitOrThrow({ index }, tree, ...apart, "read-tree", "--no-recurse-submodules", commit);
    const input = toInput(paths.map((path) => `${prefix}${path}\0`));
    runGitOrThrow({ index, input }, tree, ...apart, "checkout-index", "--force", "-z", "--stdin");
    return use(join(tree, toText(prefix)));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function* splitIntoBatches(entries: TreeEntry[]): Iterable<TreeEntry[]> {
  let batch: TreeEntry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    batch.push(entry);
    bytes += entry.size;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

function readPrefix(folder: string): string {
  if (readPlainRepository(folder)?.top === folder) return "";
  return runGitOrThrow({}, folder, "rev-parse", "--show-prefix").toString("latin1").slice(0, -1);
}

function toInput(lines: string[]): Buffer {
  return Buffer.from(lines.join(""), "latin1");
}

/** Runs git and returns its output. Throws if it fails. */
function runGitOrThrow(options: GitOptions, folder: string, ...args: string[]): Buffer {
  // A push sends the real objects, whatever `git replace` shows in their place.
  const { status, stdout, stderr } = runGitWith(options, folder, "--no-replace-objects", ...args);
  if (status === 0) return stdout;
  throw createUnreadableError(`${stderr || "git was ended, or a file has over 1 GB"} (in ${folder})`);
}

function createUnreadableError(cause: string): UserError {
  return new UserError(
    "scan_failed",
    `cannot read the commit's files: ${cause}`,
    "Fetch what is missing, in submodules too, then try again.",
  );
}
