import * as z from "zod";
import { nameSchema } from "../schemas/common";
import { id, reason, returns } from "./method";
import type { Attention, WebAddress } from "./operator";
import type { Warned } from "./results";

export const OPERATOR_METHODS = {
  attention: returns<Attention>()("anyone", {}),
  "agents.acknowledge": returns<{ acknowledged: number }>()("operator", { breaches: z.array(z.int()).optional() }),
  "plan.accept_guards": returns<{ plan: string; changes: string[] } & Warned>()("operator", {
    plan: nameSchema,
    fingerprint: id,
    reason,
  }),
  "ui.open": returns<WebAddress>()("operator", { port: z.int().min(1).max(65_535).optional() }),
  "ui.close": returns<{ closed: boolean }>()("operator", {}),
  /** Only says whether the caller passes for the operator. */
  "operator.check": returns<{ operator: true }>()("anyone", { action: id }),
};
