import type { LossEntry } from "./protocol/activity";
import { nameSome } from "./text";

/** Says who destroyed whose work, to the person. */
export function describeLoss({
  agent,
  by,
  paths,
  was_left,
}: Pick<LossEntry, "agent" | "by" | "paths" | "was_left">): string {
  const files = nameSome(paths);
  if (was_left) {
    const work = agent === null ? "Uncommitted work" : `The work of ${agent}`;
    return `${work} in ${files} went with its worktree${by === null ? "" : `, which ${by} removed`}`;
  }
  if (by === null)
    return `${agent === null ? "Your work" : `The work of ${agent}`} in ${files} was destroyed, by no agent`;
  if (by === agent) return `${by} discarded its own work in ${files}`;
  return `${by} destroyed ${agent === null ? "your work" : `the work of ${agent}`} in ${files}`;
}
