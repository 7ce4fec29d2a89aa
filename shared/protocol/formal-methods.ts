import * as z from "zod";
import { LIMITS } from "../limits";
import { nameSchema } from "../schemas/common";
import type * as F from "./formal";
import { flag, path, returns } from "./method";

const contractSha = z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256: 64 hex digits in lower case");
const planner = { fast_downward: path.optional(), require_fast_downward: flag };

export const FORMAL_METHODS = {
  "formalize.compile": returns<F.CompileResult>()("anyone", {
    /** A name, or "all" for every active plan. */
    plan: nameSchema.optional(),
    anchor_step: z.int().min(1).optional(),
    dry_run: flag,
    ...planner,
  }),
  "formalize.verify": returns<F.FormalizationResult>()("anyone", { contract_sha: contractSha.optional() }),
  "formal.verify": returns<F.FormalResult>()("anyone", {
    contract_sha: contractSha.optional(),
    max_states: z.int().min(1).max(LIMITS.solverStates).default(LIMITS.solverStatesDefault),
    ...planner,
  }),
  "formal.make_check": returns<F.AnchorCheck>()("anyone", { file: path, ...planner }),
  "formal.export_pddl": returns<F.PddlExport>()("anyone", { contract_sha: contractSha, output: path }),
};
