import * as z from "zod";
import { nameSchema } from "../schemas/common";
import { path, returns } from "./method";

const RECOVERIES = ["finish", "undo", "abandon"] as const;
export type Recovery = (typeof RECOVERIES)[number];

export interface SnapshotResult {
  /** The archive's name in .plan-auditor/snapshots/. */
  snapshot: string;
  path: string;
  scope: "full-workspace" | "explicit";
  /** The plan whose `snapshot` paths are the scope. */
  plan: string | null;
  /** Files, links and folders. */
  entries: number;
  bytes: number;
  warnings: string[];
}

export interface RollbackResult {
  action: "rollback" | Recovery;
  /** The name of the archive that was restored. */
  snapshot: string;
  entries: number;
  /** How many files, links and folders were written, and how many removed. */
  written: number;
  removed: number;
  /** The first few of them. */
  paths: string[];
  /** The snapshot of the state that was replaced. Null if nothing differed. */
  backup: string | null;
  warnings: string[];
}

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
