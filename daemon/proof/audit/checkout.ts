import { join } from "node:path";
import { findGitFolders } from "../../../shared/location/checkouts";
import { fileStamp } from "../../base/support/files";

/** A switch rewrites the first, and a reset, merge or rebase the second. The third stands for both in a reftable. */
const POSITION_FILES = ["HEAD", "ORIG_HEAD", "reftable/tables.list"];

/**
 * Returns a function that says whether git has moved the checkout since this call, even away and back. The files
 * cannot show that: one that only the other branch has comes and goes without a trace.
 */
export function watchCheckout(root: string): () => boolean {
  const gitDir = findGitFolders(root)?.own;
  if (gitDir === undefined) return () => false;
  const look = (): string => POSITION_FILES.map((name) => fileStamp(join(gitDir, name))).join();
  const before = look();
  return () => look() !== before;
}
