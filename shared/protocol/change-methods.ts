import * as z from "zod";
import { LIMITS } from "../limits";
import type { ChangeDiff, ChangeList, Reversal } from "./changes";
import { flag, id, path, returns } from "./method";

const selection = {
  /** Another checkout, live or removed, by its id, name, branch or path. `paths` then start from its root. */
  worktree: path.optional(),
  /** The work's author. */
  agent: id.optional(),
  /** Files, folders or globs, from the caller's folder. */
  paths: z.array(path).min(1).max(LIMITS.claimPaths).optional(),
  since: z.iso.datetime({ offset: true }).optional(),
};
const turn = z.union([z.int().nonnegative(), z.literal("last")]).optional();
const asking = { dry_run: flag, expected: id.optional() };

export const CHANGE_METHODS = {
  "changes.list": returns<ChangeList>()("anyone", { ...selection, turn }),
  "changes.diff": returns<ChangeDiff>()("anyone", { ...selection, turn }),
  /** For the operator, and for an agent whose own command discarded the work. `before` is a change's id. */
  "changes.restore": returns<Reversal>()("anyone", {
    ...selection,
    ...asking,
    before: z.int().positive().optional(),
    force: flag,
    /** The folder that gets a removed worktree's work, in place of this checkout. */
    into: path.optional(),
  }),
  "changes.undo": returns<Reversal>()("operator", { ...selection, ...asking, turn }),
};
