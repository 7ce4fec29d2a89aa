// Runs in the files worker. Finds what has changed, outside the fingerprint, since a proof.

import { basename, dirname, join, relative, resolve } from "node:path";
import { sha256 } from "../../base/support/digest";
import { BlobStore } from "../../storage/workspace/blob-store";
import { type ContentRef, parseGitMode, toContentRef } from "../../storage/workspace/content-ref";
import { listGitPaths, readGitLine, readWorkTreeTop, runGit } from "../../storage/workspace/git";
import { parseManifest } from "../../storage/workspace/manifests";
import { toText } from "../../storage/workspace/names";
import { ABSENT, DISK, isAsMarked, type Tree } from "./marks";

const LOST = "(the list of the other files that its checks read)";

export interface MarksQuery {
  root: string;
  contents: string;
  /** The hash of the marks in the blob store. */
  marks: string;
  /** Takes the files that git tracks from this commit. The rest are still read from the disk. */
  commit?: string | undefined;
}

/** Returns the paths of the marks that no longer hold, as byte strings. */
export function findChangedMarks({ root, contents, marks, commit }: MarksQuery): string[] {
  const stored = new BlobStore(contents).find(marks);
  if (!stored) return [LOST];
  const tree = commit === undefined ? DISK : openCommitTree(root, commit);
  return parseManifest(stored.toString())
    .filter(({ path, content }) => !isAsMarked(tree, { path: resolve(root, toText(path)), content }))
    .map(({ path }) => path);
}

function openCommitTree(root: string, commit: string): Tree {
  const top = readWorkTreeTop(root) ?? root;
  const listed = [
    ...listGitPaths(top, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules", commit, "--"),
    ...listGitPaths(top, "ls-files", "-z", "--others", "--exclude-standard"),
  ];
  const differing = new Set(listed.map((path) => join(top, path)));
  const hashContent = (path: string): ContentRef =>
    differing.has(path) ? hashCommittedFile(top, commit, relative(top, path)) : DISK.hashContent(path);
  const exists = (path: string): boolean => (differing.has(path) ? hashContent(path) !== ABSENT : DISK.exists(path));
  const listFolder = (folder: string): string[] => {
    const named = [...differing].filter((path) => dirname(path) === folder).map((path) => basename(path));
    return [...new Set([...DISK.listFolder(folder), ...named])].filter((name) => exists(join(folder, name)));
  };
  return { hashContent, exists, listFolder };
}

/** Hashes a file of the commit as a checkout would write it. */
function hashCommittedFile(top: string, commit: string, path: string): ContentRef {
  const mode = readGitLine(top, "--literal-pathspecs", "ls-tree", commit, "--", path)?.slice(0, 6);
  const kind = parseGitMode(mode ?? "");
  return kind ? toContentRef(kind, sha256(runGit(top, "cat-file", "--filters", `${commit}:${path}`).stdout)) : ABSENT;
}

declare module "../../base/workers/workers" {
  interface Tasks {
    findChangedMarks: typeof findChangedMarks;
  }
}
