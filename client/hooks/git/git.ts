import { spawnSync } from "node:child_process";
import { findGitRefusal } from "../../../shared/git-refusal";
import { withoutRepositoryVariables } from "../../../shared/git-variables";
import type { Environment } from "../../../shared/location/home";

/** What git printed, or undefined if it failed. `index` is the index file to use, if not the repository's. */
export function askGit(folder: string, env: Environment, args: string[], index?: string): string | undefined {
  // A hook's own GIT_DIR is relative to the top of the work tree, and would make `folder` that top.
  const inherited = { ...withoutRepositoryVariables(env), GIT_INDEX_FILE: index };
  const { status, stdout, stderr } = spawnSync("git", args, {
    cwd: folder,
    env: inherited,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    maxBuffer: 1_000_000_000,
  });
  const refusal = findGitRefusal(status, stderr);
  if (refusal) throw refusal;
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}
