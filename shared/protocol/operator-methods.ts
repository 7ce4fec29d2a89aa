import * as z from "zod";
import type { Activity } from "./activity";
import { id, path, returns } from "./method";
import type { NotifySeal } from "./notify";
import type { Attention, WebAddress } from "./operator";

export const OPERATOR_METHODS = {
  attention: returns<Attention>()("anyone", {}),
  /** By default since 24 hours ago. */
  activity: returns<Activity>()("anyone", { since: z.iso.datetime({ offset: true }).optional(), agent: id.optional() }),
  /** `breaches` are those of `worktree`, or of this checkout. With neither, it is all of the repository's. */
  "agents.acknowledge": returns<{ acknowledged: number }>()("operator", {
    breaches: z.array(z.int()).optional(),
    worktree: path.optional(),
  }),
  "notify.seal": returns<NotifySeal>()("operator", {}),
  "ui.open": returns<WebAddress>()("operator", { port: z.int().min(1).max(65_535).optional() }),
  "ui.close": returns<{ closed: boolean }>()("operator", {}),
  /** Only says whether the caller passes for the operator. */
  "operator.check": returns<{ operator: true }>()("anyone", { action: id }),
};
