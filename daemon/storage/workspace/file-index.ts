import { randomUUID } from "node:crypto";
import { sha256 } from "../../base/support/digest";
import { loadTables, saveTables } from "./file-cache";
import type { GitHash } from "./file-content";
import { FileTable, type IndexedFile } from "./file-table";
import { assertWithinLimit } from "./list-files";

export interface CacheFile {
  path: string;
  key: Uint8Array;
}

/** Hashes a workspace's files, reading again only those whose mode, size, inode, mtime or ctime has moved. */
export class FileIndex {
  /** Stays the same for as long as each scan finds that nothing can have changed. */
  version: string = randomUUID();
  /** When the last whole scan began, by a clock that all threads share. */
  lookedAt = 0n;
  /** By folder: the root's under "", then one for each nested repository. */
  private tables: Map<string, FileTable>;

  constructor(
    readonly root: string,
    cache?: CacheFile,
  ) {
    const stored = cache ? loadTables(cache.path, cache.key) : [];
    this.tables = new Map(stored.map((table) => [table.folder, new FileTable(root, table)]));
  }

  /** What the last scan listed in the workspace itself, sorted. */
  get listed(): string[] {
    return this.tables.get("")?.paths ?? [];
  }

  /** The stamp of all the files together. See `FileTable.stamp`. */
  get stamp(): string | undefined {
    const stamps = [...this.tables.values()].map(({ stamp }) => stamp);
    return stamps.includes(undefined) ? undefined : sha256(stamps.join());
  }

  /** Lists and stamps every file. It reads none, unless all will be wanted and none is known. */
  scan(wantsAll: boolean = false, gitHash?: GitHash): this {
    const startedAt = process.hrtime.bigint();
    const tables = new Map<string, FileTable>();
    const folders = new Set([""]);
    let count = 0;
    for (const folder of folders) {
      const earlier = this.tables.get(folder);
      const table =
        wantsAll && !earlier
          ? FileTable.readWhole(this.root, folder, gitHash)
          : FileTable.read(this.root, folder, earlier);
      tables.set(folder, table);
      for (const nested of table.folders) folders.add(nested);
      count += table.paths.length;
      assertWithinLimit(count);
    }
    if ([...tables].some(([folder, table]) => table !== this.tables.get(folder))) this.version = randomUUID();
    this.tables = tables;
    this.lookedAt = startedAt;
    return this;
  }

  /** Returns the wanted files that the last scan found, sorted by path. */
  readFiles(isWanted: (path: string) => boolean): IndexedFile[] {
    const parts = [...this.tables.values()].map((table) => table.readFiles(isWanted));
    if (parts.length === 1) return parts[0] as IndexedFile[];
    // What is in a folder that has replaced a tracked file is in two tables.
    return parts
      .flat()
      .sort((a, b) => (a.path < b.path ? -1 : 1))
      .filter(({ path }, at, sorted) => path !== sorted[at - 1]?.path);
  }

  /** Writes the cache, once that would spare a later process enough hashing to be worth it. */
  save({ path, key }: CacheFile): void {
    const tables = [...this.tables.values()];
    const gain = tables.reduce((total, { unsaved, paths }) => total + unsaved - paths.length / 100, 0);
    if (gain <= 0) return;
    const stored = tables.map((table) => table.stored);
    saveTables(path, key, stored);
    for (const table of tables) table.unsaved = 0;
  }
}
