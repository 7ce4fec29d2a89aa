// A worktree lacks the plans and settings that are not committed, and an old branch has old ones. Copies would be
// untracked files that get committed, and that keep `git worktree remove` from working. So it borrows them in place.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findParentWorkspaceRoot, listSiblingRoots } from "../../../shared/location/checkouts";
import { CONTROL_DIR, isDirectory } from "../../../shared/location/root";
import { fileStamp, isFile } from "../../base/support/files";
import { isCommitted, readGitLine } from "./git";
import { readHeadCommit, stampHead } from "./git-folders";

const MAX_ANSWERS = 500;

const answers = new Map<string, { stamp: string; isUntouched: boolean }>();

/** Returns the checkout that a linked worktree borrows from: the main one, unless only another has a control folder. */
export function findLender(root: string): string | undefined {
  const hasControls = (each: string): boolean => isDirectory(join(each, CONTROL_DIR));
  const parent = findParentWorkspaceRoot(root);
  return parent === undefined || hasControls(parent) ? parent : (listSiblingRoots(root).find(hasControls) ?? parent);
}

/** Returns the root from which to read one of the operator's files. */
export function locateControlFile(root: string, file: string): string {
  const lender = findLender(root);
  const lent = lender === undefined ? undefined : readBytes(lender, file);
  if (!lender || !lent || readBytes(root, file)?.equals(lent)) return root;
  return isUntouched(root, file) ? lender : root;
}

/** Whether a linked worktree has a file, or lacks it, just as when its branch left the lender's. */
export function isUntouched(root: string, file: string): boolean {
  const lender = findLender(root);
  if (lender === undefined) return false;
  const path = join(root, file);
  const stamp = [stampHead(root), stampHead(lender), ignoring(["ENOTDIR"], () => fileStamp(path))].join();
  const known = answers.get(path);
  if (known?.stamp === stamp) return known.isUntouched;
  const fork = readGitLine(root, "merge-base", "HEAD", readHeadCommit(lender) ?? "HEAD");
  const wasThere = fork !== null && isCommitted(root, file, fork);
  const hasSameContent = (): boolean =>
    readGitLine(root, "hash-object", "--", file) === readGitLine(root, "rev-parse", `${fork}:./${file}`);
  const answer = existsSync(path) ? wasThere && hasSameContent() : !wasThere;
  if (answers.size > MAX_ANSWERS) answers.clear();
  answers.set(path, { stamp, isUntouched: answer });
  return answer;
}

function readBytes(root: string, file: string): Buffer | undefined {
  const path = join(root, file);
  return isFile(path) ? ignoring(["ENOENT", "EACCES", "ERR_FS_FILE_TOO_LARGE"], () => readFileSync(path)) : undefined;
}
