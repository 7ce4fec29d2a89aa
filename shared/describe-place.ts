import type { LostCommits } from "./protocol/changes";
import type { Place, Placed, TroubledWorktree } from "./schemas/doctor";
import { nameSome, plural } from "./text";

/** Returns "api (fix-login)": a checkout's name and its branch. */
export function labelPlace({ name, branch, is_removed }: Place): string {
  return `${name} (${branch ?? "detached"}${is_removed ? ", removed" : ""})`;
}

/** Puts the checkout, if the row has one, before its text. */
export function prefixPlace({ worktree }: Placed, text: string): string {
  return worktree ? `${labelPlace(worktree)}: ${text}` : text;
}

/** Says what is wrong in another checkout, without naming it. */
export function describeTrouble({ outcome, reason, sent_back }: TroubledWorktree): string {
  const agents =
    sent_back.length > 0 ? `${nameSome(sent_back)} ${sent_back.length > 1 ? "were" : "was"} sent back; ` : "";
  return `${agents}${outcome}${reason === null ? "" : `: ${reason}`}`;
}

export function describeLostCommits({ count, head }: LostCommits): string {
  return `${plural(count, "commit")} up to ${head.slice(0, 7)} ${count > 1 ? "are" : "is"} on no branch`;
}
