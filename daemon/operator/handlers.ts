import type { OPERATOR_METHODS } from "../../shared/protocol/operator-methods";
import { acknowledgeBreaches } from "../agents/breaches";
import type { Handlers } from "../handlers";
import { acceptGuards } from "../plans/accept-guards";
import { attention } from "../reports/attention";
import { closeWebApp, openWebApp } from "../server/control";
import { requireOperator } from "./gate";

export const OPERATOR_HANDLERS: Pick<Handlers, keyof typeof OPERATOR_METHODS> = {
  attention,
  "agents.acknowledge": acknowledgeBreaches,
  "plan.accept_guards": acceptGuards,
  "ui.open": openWebApp,
  "ui.close": closeWebApp,
  "operator.check": async ({ services, caller }, { action }) => {
    await requireOperator(services.ledger, caller, action);
    return { operator: true };
  },
};
