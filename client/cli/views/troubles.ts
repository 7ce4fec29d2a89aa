import { describeTrouble, labelPlace } from "../../../shared/describe-place";
import type { TroubledWorktree } from "../../../shared/schemas/doctor";
import { capped, quoteCommand } from "../../../shared/text";
import { type Block, toned } from "../view";

/** Warns of the other checkouts that are failing. This one's verdict does not count them. */
export function troublesView(troubled: TroubledWorktree[] = []): Block[] {
  return capped(troubled).flatMap((trouble) => [
    toned("warn", `In the worktree ${labelPlace(trouble.worktree)}: ${describeTrouble(trouble)}`),
    `  ${quoteCommand(["plan-auditor", "status", "--dir", trouble.worktree.path])}`,
  ]);
}
