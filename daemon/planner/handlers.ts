import type { PLANNER_METHODS } from "../../shared/protocol/planner-methods";
import type { Handlers } from "../handlers";

export const PLANNER_HANDLERS: Pick<Handlers, keyof typeof PLANNER_METHODS> = {};
