// The work of a scan, cut into batches of paths that any thread can take.

import type { MessagePort } from "node:worker_threads";
import type { ContentRef } from "./content-ref";
import { describeContent, type GitHash, type GitIdRequest } from "./file-content";
import { toSystemPath } from "./names";
import { readStamps, type Stamps } from "./stamps";

const BATCH_FILES = 500;

const WORK = {
  stamp: readStamps,
  hash: readContents,
  sha1: (root: string, paths: string[]): Contents => readContents(root, paths, "sha1"),
  sha256: (root: string, paths: string[]): Contents => readContents(root, paths, "sha256"),
};

export interface Contents {
  stamps: Stamps;
  contents: (ContentRef | undefined)[];
  /** Empty unless the work is named for a repository's hash. */
  gitIds: (string | undefined)[];
}

export type Work = keyof typeof WORK;
export type Output<W extends Work> = ReturnType<(typeof WORK)[W]>;

export interface Job<W extends Work = Work> {
  work: W;
  root: string;
  /** Paths joined by NULs: one long string crosses between threads far faster than many short ones. */
  batches: string[];
  /** How many batches have been taken. Every thread sees the same number. */
  taken: Int32Array;
}

/** What a helper thread is sent. It answers on the port with `[batch, output]`. */
export interface Assignment {
  job: Job;
  port: MessagePort;
}

export function toBatches(paths: string[]): string[] {
  return Array.from({ length: Math.ceil(paths.length / BATCH_FILES) }, (_, batch) =>
    paths.slice(batch * BATCH_FILES, (batch + 1) * BATCH_FILES).join("\0"),
  );
}

export function unpackBatches(batches: string[]): string[] {
  return batches.length > 0 ? batches.join("\0").split("\0") : [];
}

/** Yields batches that no other thread has, until none is left. */
export function* takeBatches({ batches, taken }: Job): Generator<number> {
  for (let batch = Atomics.add(taken, 0, 1); batch < batches.length; batch = Atomics.add(taken, 0, 1)) yield batch;
}

export function runBatch<W extends Work>({ work, root, batches }: Job<W>, batch: number): Output<W> {
  return WORK[work](root, (batches[batch] as string).split("\0")) as Output<W>;
}

/**
 * Hashes the files. Each content comes with the stamp from just before it was read, which may be long after the scan
 * first stamped it.
 */
function readContents(root: string, paths: string[], gitHash?: GitHash): Contents {
  const contents: (ContentRef | undefined)[] = paths.map(() => undefined);
  const gitIds: Contents["gitIds"] = gitHash ? [...contents] : [];
  const stamps = readStamps(root, paths, (row, stats) => {
    const git: GitIdRequest | undefined = gitHash && { gitHash };
    contents[row] = describeContent(toSystemPath(root, paths[row] as string), stats, git);
    if (git) gitIds[row] = git.id;
  });
  return { stamps, contents, gitIds };
}
