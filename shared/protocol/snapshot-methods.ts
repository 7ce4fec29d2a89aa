import * as z from "zod";
import { nameSchema } from "../schemas/common";
import { path, returns } from "./method";
import { RECOVERIES, type RollbackResult, type SnapshotResult } from "./snapshots";

export const SNAPSHOT_METHODS = {
  snapshot: returns<SnapshotResult>()("anyone", { plan: nameSchema.optional() }),
  rollback: returns<RollbackResult>()("anyone", {
    /** A name in .plan-auditor/snapshots/, or a path. */
    to: path.optional(),
    /** Without `to`: the newest snapshot of this plan's paths. */
    plan: nameSchema.optional(),
    /** What to do about a rollback that was interrupted. */
    recover: z.enum(RECOVERIES).optional(),
  }),
};
