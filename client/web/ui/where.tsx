import type { ReactNode } from "react";
import { labelPlace } from "../../../shared/describe-place";
import type { Placed } from "../../../shared/schemas/doctor";
import { visible } from "./visible";

/** Names a row's checkout, if the repository has more than one. */
export function Where({ of: { worktree } }: { of: Placed }): ReactNode {
  return worktree && <span title={worktree.path}>in {visible(labelPlace(worktree))}</span>;
}
