import type { FORMAL_METHODS } from "../../shared/protocol/formal-methods";
import type { Handlers } from "../handlers";
import { compilePlans } from "./compile";
import { exportPddl } from "./export-pddl";
import { makeCheck } from "./make-check";
import { verifyContracts, verifyFormalizations } from "./verify";

export const FORMAL_HANDLERS: Pick<Handlers, keyof typeof FORMAL_METHODS> = {
  "formalize.compile": compilePlans,
  "formalize.verify": ({ services }, { contract_sha }) => verifyFormalizations(services.controlRoot, contract_sha),
  "formal.verify": verifyContracts,
  "formal.make_check": makeCheck,
  "formal.export_pddl": exportPddl,
};
