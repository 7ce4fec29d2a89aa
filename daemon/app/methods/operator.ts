import type { OPERATOR_METHODS } from "../../../shared/protocol/operator-methods";
import { requireOperator } from "../../state/operator/authorise";
import { sealNotify } from "../../workflow/notify/seal";
import { reportActivity } from "../reports/activity";
import { reportAttention } from "../reports/attention";
import { acknowledgeInRepository } from "./agents";
import { closeWebApp, openWebApp } from "./control";
import type { Handlers } from "./types";

export const OPERATOR_HANDLERS: Pick<Handlers, keyof typeof OPERATOR_METHODS> = {
  attention: reportAttention,
  activity: reportActivity,
  "agents.acknowledge": acknowledgeInRepository,
  "notify.seal": sealNotify,
  "ui.open": openWebApp,
  "ui.close": closeWebApp,
  "operator.check": async ({ services, caller }, { action }) => {
    await requireOperator(services.ledger, caller, action);
    return { operator: true };
  },
};
