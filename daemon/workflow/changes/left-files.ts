// What a removed worktree held that git does not, as its journal last saw it. Runs in a worker.
import { createHash } from "node:crypto";
import type { StateFiles } from "../../../shared/location/workspace";
import type { LostCommits } from "../../../shared/protocol/changes";
import { selectLosses } from "../../state/journal/losses";
import { parseJsonColumn } from "../../storage/ledger/damage";
import { type Database, withDatabase } from "../../storage/ledger/database";
import { BlobStore } from "../../storage/workspace/blob-store";
import { type ContentRef, toHash } from "../../storage/workspace/content-ref";
import { Disk } from "../../storage/workspace/disk";
import { readGitLine, runGit } from "../../storage/workspace/git";

const REFS = ["--branches", "--tags", "--remotes"];
/** So many of the newest commits are searched for the files. */
const SEARCHED_COMMITS = 2000;
const RAW_ENTRY = /:\d+ \d+ \w+ (\w+) \w\0([^\0]+)\0/g;

export interface LeftFile {
  /** A byte string. */
  path: string;
  /** What it held, and what HEAD had. Null is no file. */
  content: ContentRef | null;
  committed: ContentRef | null;
  mode: number | null;
  owners: string[];
  /** Another checkout has the same. */
  isCopied: boolean;
}

type StoredFile = Omit<LeftFile, "isCopied">;

/** `root` is a live workspace of the repository, and `roots` are the folders in which a copy counts. */
export function findLeftFiles({
  root,
  roots,
  state,
}: {
  root: string;
  roots: string[];
  state: StateFiles;
}): LeftFile[] {
  const [head, uncommitted] = withDatabase(state.ledger, (db) => [readLastHead(db), listLastUncommitted(db)] as const);
  const store = new BlobStore(state.contents);
  const saved = uncommitted.filter(({ content }) => content === null || store.has(toHash(content)));
  if (saved.length === 0) return [];
  const isCommitted = createLaterCommitTest(root, store, head);
  const disks = roots.map((each) => new Disk(each));
  return saved
    .filter((file) => !isCommitted(file))
    .map((file) => ({
      ...file,
      isCopied: file.content !== null && disks.some((disk) => disk.hashContent(file.path) === file.content),
    }));
}

/** Returns the commit that was checked out, and how many commits only it leads to, if there are any. */
export function findLeftCommits({
  root,
  state,
}: {
  root: string;
  state: StateFiles;
}): Pick<LostCommits, "head" | "count"> | undefined {
  const head = withDatabase(state.ledger, readLastHead);
  const count = Number(head && readGitLine(root, "rev-list", "--count", head, "--not", ...REFS, "--"));
  return head && count > 0 ? { head, count } : undefined;
}

function readLastHead(db: Database): string | null {
  const { head } = db.get<{ head: unknown }>("SELECT body ->> '$.head.commit' AS head FROM journal_base") ?? {};
  return typeof head === "string" && /^[0-9a-f]+$/.test(head) ? head : null;
}

/** A scan may have run while the folder was being deleted. So the last scans are taken back, if they saw only deletions by no agent. */
function listLastUncommitted(db: Database): StoredFile[] {
  const files = db
    .all<Omit<StoredFile, "owners"> & { owners: string }>(
      "SELECT path, content, committed, mode, owners FROM uncommitted ORDER BY path",
    )
    .map((file): StoredFile => ({ ...file, owners: parseJsonColumn(file.owners) }));
  const deleted = db.all<{ path: string; content: ContentRef | null }>(
    `SELECT path, content_before AS content FROM journal WHERE at_ms > coalesce(
       (SELECT max(at_ms) FROM journal WHERE cause != 'outside' OR content_after IS NOT NULL), 0)`,
  );
  const earlier = new Map(deleted.map(({ path, content }) => [path, content]));
  const last = files
    .map((file) => (earlier.has(file.path) ? { ...file, content: earlier.get(file.path) ?? null } : file))
    .filter(({ content, committed }) => content !== committed);
  // Work that was destroyed there, and not done again, has no other way back.
  const lost = selectLosses(db, "state = 'open'")
    .filter(({ root, isQuiet, isIgnored }) => root === undefined && !isQuiet && !isIgnored)
    .map(({ path, content, committed, mode, owner }) => ({ path, content, committed, mode, owners: [owner] }));
  const isDeleted = ({ content }: StoredFile): boolean => content === null;
  const rising = [...last.filter(isDeleted), ...lost, ...last.filter((file) => !isDeleted(file))];
  return [...new Map(rising.map((file) => [file.path, file])).values()];
}

/** Returns a test of whether a file was committed, just as it is, after the journal's last look. */
function createLaterCommitTest(root: string, store: BlobStore, head: string | null): (file: StoredFile) => boolean {
  const options = ["--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--no-show-signature"];
  const range = [`--max-count=${SEARCHED_COMMITS}`, "--ignore-missing", ...REFS, ...(head ? [`^${head}`] : [])];
  const log = runGit(root, "log", ...options, ...range, "--").stdout.toString("latin1");
  const entries = [...log.matchAll(RAW_ENTRY)];
  const versions = new Set(entries.map(([, blob, path]) => `${blob} ${path}`));
  const digits = entries[0]?.[1]?.length ?? 0;
  return ({ path, content }) => {
    if (content === null) return versions.has(`${"0".repeat(digits)} ${path}`);
    const bytes = digits > 0 && store.find(toHash(content));
    if (!bytes) return false;
    const blob = createHash(digits === 40 ? "sha1" : "sha256")
      .update(`blob ${bytes.length}\0`)
      .update(bytes);
    return versions.has(`${blob.digest("hex")} ${path}`);
  };
}
