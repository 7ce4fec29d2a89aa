// The workspace's files in full. The doctor's report has only the first few, and a rule must miss none.
import { UserError } from "../../shared/errors";
import { CONTROL_DIR } from "../../shared/location/root";
import { listTree } from "../gate/git-objects";
import { git, gitLine } from "../workspace/git";
import { ALWAYS_IGNORED } from "../workspace/ignore-rules";
import { listAllFiles } from "../workspace/list-files";
import { toText } from "../workspace/names";

export interface FileLists {
  exists_files: string[];
  dirty_files: string[];
  untracked: string[];
}

/** Of the working files, or of a commit, in which nothing is dirty or untracked. */
export function listForRules({ root, commit }: { root: string; commit: string | undefined }): FileLists {
  const entries = commit ? listTree(root, commit) : listAllFiles(root);
  const files = entries.map(({ path }) => toText(path)).filter((path) => !path.startsWith(`${CONTROL_DIR}/`));
  const changes = commit ? [] : readStatus(root);
  const pathsOf = (isUntracked: boolean): string[] =>
    changes.flatMap(({ state, path }) => ((state === "??") === isUntracked ? [path] : []));
  const isWork = (path: string): boolean => !path.split("/").some((name) => ALWAYS_IGNORED.includes(name));
  return { exists_files: files.sort(), dirty_files: pathsOf(false), untracked: pathsOf(true).filter(isWork) };
}

function readStatus(root: string): { state: string; path: string }[] {
  const prefix = gitLine(root, "rev-parse", "--show-prefix");
  if (prefix === null) return [];
  const options = ["--porcelain", "--no-renames", "--untracked-files=all", "-z"];
  const { status, stdout, stderr } = git(root, "status", ...options, "--", ".", `:!${CONTROL_DIR}`);
  if (status !== 0) throw new UserError("scan_failed", `git status failed: ${stderr}`, "Mend the repository.");
  const lines = stdout.toString().split("\0").slice(0, -1);
  // git-status(1): two letters, a space, and the path from the top of the repository.
  return lines.map((line) => ({ state: line.slice(0, 2), path: line.slice(3 + prefix.length) }));
}
