import { type ChildProcessByStdio, execFile, spawn, spawnSync } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { UserError } from "../../../shared/errors";
import { findGitRefusal } from "../../../shared/git-refusal";
import { withoutRepositoryVariables } from "../../../shared/git-variables";
import { withoutSecrets } from "../../../shared/key";
import { readPlainRepository } from "./plain-repository";

const SAFE_OPTIONS = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
const MAX_OUTPUT_BYTES = 1_000_000_000;

export interface GitResult {
  /** Null when git is not installed, or was killed. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
}

export interface GitOptions {
  input?: Buffer;
  /** An index file to use in place of the repository's. */
  index?: string;
}

export function runGit(folder: string, ...args: string[]): GitResult {
  return runGitWith({}, folder, ...args);
}

/** Throws `scan_failed` if git refuses the repository as another user's. */
export function runGitWith({ input, index }: GitOptions, folder: string, ...args: string[]): GitResult {
  const { status, stdout, stderr } = spawnSync("git", [...SAFE_OPTIONS, ...args], {
    cwd: folder,
    env: { ...buildGitEnvironment(), GIT_INDEX_FILE: index },
    input,
    stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  const result = { status, stdout: stdout ?? Buffer.alloc(0), stderr: stderr?.toString().trim() ?? "" };
  const refusal = findGitRefusal(status, result.stderr);
  if (refusal) throw refusal;
  return result;
}

/** Returns what git prints, or null if it fails. It does not block, so several commands can run at once. */
export function readGitOutput(folder: string, ...args: string[]): Promise<string | null> {
  const options = { cwd: folder, env: buildGitEnvironment(), maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise((resolve, reject) =>
    execFile("git", [...SAFE_OPTIONS, ...args], options, (error, stdout, stderr) => {
      const refusal = findGitRefusal(error?.code, stderr);
      if (refusal) reject(refusal);
      else resolve(error ? null : stdout);
    }),
  );
}

/** The same for a command that reads `input`, and never translated. It also fails if git prints over `maxBytes`. */
export function readGitBytes(folder: string, args: string[], input: Buffer, maxBytes: number): Promise<Buffer | null> {
  const env = { ...buildGitEnvironment(), LC_ALL: "C" };
  const options = { cwd: folder, env, maxBuffer: maxBytes, encoding: "buffer" } as const;
  return new Promise((resolve) => {
    const git = execFile("git", [...SAFE_OPTIONS, ...args], options, (error, stdout) => resolve(error ? null : stdout));
    // Git may end without reading its input. Its status then tells.
    git.stdin?.on("error", () => undefined).end(input);
  });
}

export interface GitRun {
  /** Git's own variables, such as those that name another index and object folder. */
  variables?: Record<string, string> | undefined;
  input?: Buffer | undefined;
  signal?: AbortSignal | undefined;
}

/** As `runGitWith`, but it does not block, and is never translated. */
export function runGitAsync({ variables, input, signal }: GitRun, folder: string, args: string[]): Promise<GitResult> {
  const env = { ...buildGitEnvironment(), LC_ALL: "C", ...variables };
  const options = { cwd: folder, env, signal, maxBuffer: MAX_OUTPUT_BYTES, encoding: "buffer" } as const;
  return new Promise((resolve) => {
    const git = execFile("git", [...SAFE_OPTIONS, ...args], options, (error, stdout, stderr) => {
      const status = !error ? 0 : typeof error.code === "number" ? error.code : null;
      resolve({ status, stdout, stderr: stderr.toString().trim() });
    });
    git.stdin?.on("error", () => undefined).end(input);
  });
}

/** Starts a git that reads requests until its input ends. */
export function startGit(folder: string, ...args: string[]): ChildProcessByStdio<Writable, Readable, null> {
  return spawn("git", [...SAFE_OPTIONS, ...args], {
    cwd: folder,
    env: buildGitEnvironment(),
    stdio: ["pipe", "pipe", "ignore"],
  });
}

/**
 * Returns our variables, with only those of git's that say where it and the user's settings are. The others change what
 * it answers.
 */
function buildGitEnvironment(): Record<string, string> {
  const variables = Object.entries(withoutRepositoryVariables(withoutSecrets(process.env)));
  return Object.fromEntries(variables.filter(([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH)/.test(name)));
}

/** Returns the one line that git prints, or null if it fails. */
export function readGitLine(folder: string, ...args: string[]): string | null {
  const { status, stdout } = runGit(folder, ...args);
  return status === 0 ? stdout.toString().replace(/\n$/, "") : null;
}

/** Returns the paths that git prints. `args` must hold `-z`. */
export function listGitPaths(folder: string, ...args: string[]): string[] {
  return runGit(folder, ...args)
    .stdout.toString()
    .split("\0")
    .slice(0, -1);
}

/** Returns the branch, or null outside a repository and on a detached HEAD. */
export function readCurrentBranch(root: string): string | null {
  const plain = readPlainRepository(root);
  if (plain !== undefined) return plain?.branch ?? null;
  // With --short, git would answer heads/NAME beside a tag of that name.
  return readGitLine(root, "symbolic-ref", "--quiet", "HEAD")?.replace(/^refs\/heads\//, "") ?? null;
}

/** Returns the top of the work tree that holds the folder, or null if none does. */
export function readWorkTreeTop(folder: string): string | null {
  const plain = readPlainRepository(folder);
  return plain === null ? null : (plain?.top ?? readGitLine(folder, "rev-parse", "--show-toplevel"));
}

export function isRepository(root: string): boolean {
  return readWorkTreeTop(root) !== null;
}

export function isCommitted(root: string, file: string, commit: string = "HEAD"): boolean {
  return runGit(root, "cat-file", "-e", `${commit}:./${file}`).status === 0;
}

/** Returns the full id of the commit that `revision` names, or null if it names none. */
export function resolveCommit(root: string, revision: string): string | null {
  const object = findObject(root, revision);
  return object && /^[0-9a-f]+$/.test(object)
    ? readGitLine(root, "rev-parse", "--verify", "--quiet", `${object}^{commit}`)
    : null;
}

/** Turns a revision into an id first, because a suffix would become part of one such as ":/text". */
function findObject(root: string, revision: string): string | null {
  if (/^[0-9a-f]{40}$/.test(revision)) return revision;
  const plain = revision === "HEAD" ? readPlainRepository(root) : undefined;
  if (plain === null || revision.startsWith("-")) return null;
  return plain?.commit ?? readGitLine(root, "rev-parse", "--verify", "--quiet", revision);
}

export function requireCommit(root: string, revision: string): string {
  const commit = resolveCommit(root, revision);
  if (commit) return commit;
  if (!isRepository(root))
    throw new UserError(
      "bad_usage",
      `${root} is not in a git repository`,
      "Leave out the commit, to use the files as they are.",
    );
  throw new UserError(
    "not_found",
    `${JSON.stringify(revision)} names no commit`,
    "Give a branch, a tag or a commit id that this repository has. A shallow clone may need git fetch.",
  );
}
