// A temporary folder in which git builds and merges trees. It reads the repository's objects and writes its own, so no
// checkout, index, ref or object folder of the user's gains anything.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../../shared/errors";
import { findGitFolders } from "../../../shared/location/checkouts";
import { oneLine } from "../../../shared/text";
import { type GitResult, runGitAsync } from "../../storage/workspace/git";
import type { Checkout } from "./checkouts";

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.safecrlf=false",
  "core.looseCompression=0",
  "core.fsync=none",
].flatMap((setting) => ["-c", setting]);

/** The same files and parents always make the same commit. */
const AUTHORSHIP = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "plan-auditor"],
    [`GIT_${role}_EMAIL`, "plan-auditor@localhost"],
    // Git walks history newest first, so these must not seem older than their parents.
    [`GIT_${role}_DATE`, "2099-01-01T00:00:00Z"],
  ]),
);

export interface Command {
  /** A checkout's top, or else a folder of the workbench's that stands for one. */
  top: string;
  index?: string | undefined;
  /** A byte string. */
  input?: string | undefined;
}

/** Runs `work` with a workbench for the repository of `home`, which is removed afterwards. */
export async function withWorkbench<T>(
  home: Checkout,
  { signal, within = tmpdir() }: { signal: AbortSignal; within?: string },
  work: (bench: Workbench) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(within, "plan-auditor-merge-"));
  try {
    return await work(new Workbench(home, folder, signal));
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export class Workbench {
  private paths = 0;

  constructor(
    readonly home: Checkout,
    private readonly folder: string,
    readonly signal: AbortSignal,
  ) {
    mkdirSync(join(folder, "objects/info"), { recursive: true });
    const borrowed = join(findGitFolders(home.top)?.common ?? home.gitFolder, "objects");
    writeFileSync(join(folder, "objects/info/alternates"), `${borrowed}\n`);
  }

  /** Returns a path that nothing has yet. */
  createPath(): string {
    return join(this.folder, String(++this.paths));
  }

  async run({ top, index, input }: Command, ...args: string[]): Promise<GitResult> {
    const variables = {
      ...AUTHORSHIP,
      GIT_OBJECT_DIRECTORY: join(this.folder, "objects"),
      ...(index && { GIT_INDEX_FILE: index }),
      ...(top.startsWith(`${this.folder}/`) && { GIT_DIR: this.home.gitFolder, GIT_WORK_TREE: top }),
    };
    const options = { variables, input: input === undefined ? undefined : Buffer.from(input, "latin1") };
    const result = await runGitAsync({ ...options, signal: this.signal }, top, [...SETTINGS, ...args]);
    if (this.signal.aborted) throw new UserError("interrupted", "the merge was interrupted");
    return result;
  }

  /** Returns what git prints, as a byte string. Throws if it fails. */
  async read(command: Command, ...args: string[]): Promise<string> {
    const result = await this.run(command, ...args);
    if (result.status !== 0) throw createGitError(result);
    return result.stdout.toString("latin1").replace(/\n$/, "");
  }

  /** Returns the newest commit that all of these descend from. */
  async findCommonCommit(commits: string[]): Promise<string | undefined> {
    const { stdout } = await this.run(this.home, "merge-base", "--octopus", ...commits);
    return stdout.toString().trim() || undefined;
  }

  commit(tree: string, parents: string[]): Promise<string> {
    const args = [...new Set(parents)].flatMap((parent) => ["-p", parent]);
    return this.read(this.home, "commit-tree", "--no-gpg-sign", "-m", "files", ...args, tree);
  }
}

export function createGitError({ stderr }: GitResult): UserError {
  const message = `git failed: ${oneLine(stderr, 300) || "it could not start, or was ended"}`;
  return new UserError("scan_failed", message, "Mend that, then try again.");
}
