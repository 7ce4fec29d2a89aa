// The files that decide what git lists in a folder, and that no watch on that folder sees.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import ignore from "ignore";
import { ignoring } from "../../../shared/errors";
import { findCheckoutTop, findGitFolders } from "../../../shared/location/checkouts";
import { fileStamp } from "../../base/support/files";
import { readGitLine } from "../../storage/workspace/git";
import { GONE, toByteString } from "../../storage/workspace/names";

export interface RuleFile {
  file: string;
  /** The folder that its patterns start from. */
  base: string;
}

/** Lists the repository's excludes, the user's, and the .gitignore files above the folder. */
export function listRuleFiles(folder: string): RuleFile[] {
  const [top, folders] = [findCheckoutTop(folder), findGitFolders(folder)];
  if (!top || !folders) return [];
  const users = readGitLine(folder, "config", "--path", "core.excludesFile") ?? toUserFile("ignore");
  const files = [join(folders.common, "info/exclude"), resolve(top, users)].map((file) => ({ file, base: top }));
  for (let inner = folder; inner !== top; inner = dirname(inner))
    files.push({ file: join(dirname(inner), ".gitignore"), base: dirname(inner) });
  return files;
}

/** Returns a predicate for whether any of these files seems to exclude a byte-string path in the folder. */
export function createExcludeTest(folder: string, ruleFiles: RuleFile[]): (path: string) => boolean {
  const tests = ruleFiles.map(({ file, base }) => {
    const text = ignoring([...GONE, "EISDIR", "EACCES"], () => readFileSync(file, "latin1")) ?? "";
    const [rules, prefix] = [ignore({ allowRelativePaths: true }).add(text), toByteString(relative(base, folder))];
    return (path: string): boolean => rules.ignores(join(prefix, path));
  });
  return (path) => tests.some((excludes) => excludes(path));
}

export function stampRuleFiles(ruleFiles: RuleFile[]): string {
  return stampFiles(ruleFiles.map(({ file }) => file));
}

/** Returns a text that changes with the folder's repository, its index and git's settings. It does not start git. */
export function stampGitState(folder: string): string {
  const { own, common } = findGitFolders(folder) ?? {};
  if (!own || !common) return String(existsSync(join(folder, ".git")));
  const { GIT_CONFIG_GLOBAL = join(homedir(), ".gitconfig"), GIT_CONFIG_SYSTEM = "/etc/gitconfig" } = process.env;
  const local = [join(own, "index"), join(own, "config.worktree"), join(common, "config")];
  return own + stampFiles([...local, toUserFile("config"), GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM]);
}

function stampFiles(files: string[]): string {
  return files.map((file) => ignoring(["ENOTDIR", "EACCES"], () => fileStamp(file))).join();
}

function toUserFile(name: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", name);
}
