import { sha256 } from "../../base/support/digest";
import { type Contents, toBatches, unpackBatches } from "./batches";
import type { ContentRef } from "./content-ref";
import type { GitHash } from "./file-content";
import { type Listing, parseListing, readListing } from "./list-files";
import { SharedJob, startHelpers } from "./shared-job";
import {
  copyStamp,
  countStamps,
  isSameStamp,
  joinStamps,
  readStampChangeTime,
  readStampKind,
  readStampSize,
  type Stamps,
  toStampBytes,
} from "./stamps";

/** Timestamps are coarse on some volumes, so a file changed this recently could change again unnoticed. */
const RACY_MS = 2000;
/** Hashing this much costs about what opening a file does. */
const BYTES_PER_FILE = 100_000;
/** A listing of this many characters will need helper threads, which can start while it is sorted. */
const LONG_LISTING = 1_000_000;

export interface IndexedFile {
  path: string;
  content: ContentRef;
  changedAtMs: number;
  /** Only from a scan that was asked for it, and read the file. */
  gitId?: string | undefined;
}

/** What the file cache keeps of a table. */
export interface StoredTable {
  folder: string;
  listing: Listing;
  /** The listing's paths, sorted. */
  batches: string[];
  stamps: Stamps;
  /** Undefined until the file is read. */
  contents: (ContentRef | undefined)[];
  /** The content of a file that changed before this holds for as long as its stamp does. */
  settledBeforeMs: number;
}

/** The files of one repository or plain folder, as one scan found them. */
export class FileTable {
  /** Entries that turned out to be folders, each of which has a table of its own. */
  readonly folders: string[] = [];
  /** Hashing that a later process would be spared if this table were saved, counted in small files. */
  unsaved = 0;
  private isSettled = true;
  private digest: string | undefined;
  /** From `readWhole`, for the first `readFiles` alone. */
  private gitIds: Contents["gitIds"] = [];

  /** Lists `folder` and reads every file, in one pass. */
  static readWhole(root: string, folder: string, gitHash?: GitHash): FileTable {
    const settledBeforeMs = Date.now() - RACY_MS;
    const listing = readListing(root, folder);
    const { paths, batches } = toRows(folder, listing);
    const { gitIds, ...read } = readContents(root, batches, gitHash);
    const table = new FileTable(root, { folder, listing, batches, ...read, settledBeforeMs }, paths);
    table.gitIds = gitIds;
    for (let row = 0; row < paths.length; row++) table.countAsUnsaved(row);
    return table;
  }

  /** Lists `folder` and stamps every file. Returns `earlier` itself if nothing can have changed. */
  static read(root: string, folder: string, earlier: FileTable | undefined): FileTable {
    const settledBeforeMs = Date.now() - RACY_MS;
    // The list is seldom new, so the helpers stamp the last one while git makes it.
    const headStart = earlier && new SharedJob("stamp", root, earlier.stored.batches);
    try {
      const listing = readListing(root, folder);
      const isSameList = headStart && listing === earlier.stored.listing;
      if (!isSameList) headStart?.abandon();
      const { paths, batches } = isSameList ? { ...earlier.stored, paths: earlier.paths } : toRows(folder, listing);
      const stamps = joinStamps((isSameList ? headStart : new SharedJob("stamp", root, batches)).finish());
      if (isSameList && earlier.isSettled && toStampBytes(stamps).equals(toStampBytes(earlier.stored.stamps)))
        return earlier;
      const contents = earlier?.reuseContents(paths, stamps) ?? paths.map(() => undefined);
      const table = new FileTable(root, { folder, listing, batches, stamps, contents, settledBeforeMs }, paths);
      table.unsaved = earlier?.unsaved ?? 0;
      return table;
    } finally {
      headStart?.abandon();
    }
  }

  constructor(
    private readonly root: string,
    readonly stored: StoredTable,
    private splitPaths?: string[],
  ) {
    const { stamps, settledBeforeMs } = stored;
    for (let row = 0; row < countStamps(stamps); row++) {
      if (readStampKind(stamps, row) === "folder") this.folders.push(this.paths[row] as string);
      if (readStampChangeTime(stamps, row) >= settledBeforeMs) this.isSettled = false;
    }
  }

  /** Sorted, and relative to the workspace. A table from the cache makes them once its helpers are at work. */
  get paths(): string[] {
    this.splitPaths ??= unpackBatches(this.stored.batches);
    return this.splitPaths;
  }

  /** The same in every process until a file is added, removed or written. Undefined while one may change unnoticed. */
  get stamp(): string | undefined {
    if (!this.isSettled) return undefined;
    const { listing, stamps } = this.stored;
    this.digest ??= sha256(listing) + sha256(toStampBytes(stamps));
    return this.digest;
  }

  /** Returns the wanted files, and hashes those whose content is not yet known. */
  readFiles(isWanted: (path: string) => boolean): IndexedFile[] {
    const { paths } = this;
    const { stamps, contents } = this.stored;
    const wanted: number[] = [];
    paths.forEach((path, row) => {
      if (readStampKind(stamps, row) === "file" && isWanted(path)) wanted.push(row);
    });
    this.hashRows(wanted.filter((row) => contents[row] === undefined));
    const files: IndexedFile[] = [];
    for (const row of wanted) {
      const content = contents[row];
      const [path, gitId] = [paths[row] as string, this.gitIds[row]];
      if (content) files.push({ path, content, changedAtMs: readStampChangeTime(stamps, row), gitId });
    }
    this.gitIds = [];
    return files;
  }

  private hashRows(unknown: number[]): void {
    const { stamps, contents } = this.stored;
    const batches = toBatches(unknown.map((row) => this.paths[row] as string));
    const { contents: hashed, stamps: latest } = readContents(this.root, batches);
    unknown.forEach((row, at) => {
      contents[row] = hashed[at];
      if (!hashed[at] || !isSameStamp(latest, at, stamps, row)) this.isSettled = false;
      copyStamp(latest, at, stamps, row);
      this.countAsUnsaved(row);
    });
  }

  private countAsUnsaved(row: number): void {
    const { stamps, settledBeforeMs } = this.stored;
    if (readStampChangeTime(stamps, row) < settledBeforeMs)
      this.unsaved += 1 + readStampSize(stamps, row) / BYTES_PER_FILE;
  }

  /** Returns, for each path, the content that this table has if its stamp shows no change, and otherwise undefined. */
  private reuseContents(paths: string[], stamps: Stamps): StoredTable["contents"] {
    const [known, { stamps: before, contents, settledBeforeMs }] = [this.paths, this.stored];
    let old = 0;
    return paths.map((path, row) => {
      while (old < known.length && known[old] !== path && (known[old] as string) < path) old++;
      const isSame = known[old] === path && isSameStamp(before, old, stamps, row);
      return isSame && readStampChangeTime(before, old) < settledBeforeMs ? contents[old] : undefined;
    });
  }
}

/** Hashes the files. With `gitHash`, it also gives each the id that git has for those bytes. */
export function readContents(root: string, batches: string[], gitHash?: GitHash): Contents {
  const outputs = new SharedJob(gitHash ?? "hash", root, batches).finish();
  return {
    stamps: joinStamps(outputs.map(({ stamps }) => stamps)),
    contents: ([] as StoredTable["contents"]).concat(...outputs.map(({ contents }) => contents)),
    gitIds: ([] as Contents["gitIds"]).concat(...outputs.map(({ gitIds }) => gitIds)),
  };
}

function toRows(folder: string, listing: Listing): { paths: string[]; batches: string[] } {
  if (listing.length > LONG_LISTING) startHelpers();
  // Git lists a path once for each side of a conflict.
  const paths = parseListing(folder, listing)
    .sort()
    .filter((path, row, sorted) => path !== sorted[row - 1]);
  return { paths, batches: toBatches(paths) };
}
