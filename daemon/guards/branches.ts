// Tests that a PASS added on one branch must not bind a branch that never had them.
import type { Guards } from "../plans/facts";
import { currentBranch, git } from "../workspace/git";

/** The guards as they bind the branch that is checked out. */
export function onThisBranch(root: string, guards: Guards): Guards {
  const { adopted, ...rest } = guards;
  if (!adopted) return guards;
  const hasThatBranch = git(root, "merge-base", "--is-ancestor", `refs/heads/${adopted.branch}`, "HEAD").status === 0;
  return hasThatBranch || currentBranch(root) === adopted.branch ? guards : { ...rest, layers: adopted.before };
}

export function withAdopted(root: string, guards: Guards, layers: Guards["layers"]): Guards {
  const branch = currentBranch(root);
  const isFurther = branch === null || branch === guards.adopted?.branch;
  return { ...guards, layers, adopted: isFurther ? guards.adopted : { branch, before: guards.layers } };
}
