// Runs in the copies worker.

import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { StateFiles } from "../../../shared/location/workspace";
import { type Database, withDatabase } from "../../storage/ledger/database";
import type { LedgerRecord } from "../../storage/ledger/record";
import { collectNamedHashes, findHashes } from "../../storage/ledger/references";
import { findObjectHome } from "../../storage/scratch/store-files";
import { BlobStore, removeIfOlder } from "../../storage/workspace/blob-store";
import { releasePins } from "../../storage/workspace/pins/pin";
import { type BlobRefs, collectBlobHashes } from "../../storage/workspace/share-blobs";

/** What a kill leaves: the drafts of write-file-atomic, and the folders in which checks' pipes are made. */
const LEFTOVER = /\.\d{4,}$|^pipe-/;

export interface PruneRequest {
  root: string;
  files: StateFiles;
  blobs: BlobRefs;
  facts: LedgerRecord[];
  beforeMs: number;
}

export function pruneBlobs({ root, files, blobs, facts, beforeMs }: PruneRequest): void {
  const [contents, changes] = [new BlobStore(files.contents), new BlobStore(files.changes)];
  const marks = withDatabase(files.ledger, listMarksOfProofs);
  const gitFolder = findObjectHome(root)?.gitFolder;
  contents.pinned.attachTo(gitFolder);
  contents.prune(new Set([...collectBlobHashes(contents, blobs), ...marks]), beforeMs);
  if (gitFolder) releasePins(gitFolder, beforeMs);
  const named = withDatabase(files.ledger, (db) => collectNamedHashes(db, facts));
  new BlobStore(files.images).prune(named, beforeMs);
  // A checkpoint names the files that it has changed.
  const changed = [...named].flatMap((hash) => findHashes(changes.find(hash)?.toString() ?? ""));
  changes.prune(new Set([...named, ...changed]), beforeMs);
  const stateDir = dirname(files.ledger);
  for (const name of readdirSync(stateDir)) if (LEFTOVER.test(name)) removeIfOlder(join(stateDir, name), beforeMs);
}

/**
 * Returns the marks of every proof whose record is not archived, since `gate --commit` compares those of earlier proofs
 * too.
 */
function listMarksOfProofs(db: Database): string[] {
  const query = "SELECT DISTINCT body ->> '$.data.hidden' AS marks FROM records WHERE body LIKE '%\"audit.passed\"%'";
  return db.all<{ marks: string | null }>(query).flatMap(({ marks }) => marks ?? []);
}

declare module "../../base/workers/workers" {
  interface Tasks {
    pruneBlobs: typeof pruneBlobs;
  }
}
