import type { PLANNER_METHODS } from "../../shared/protocol/planner-methods";
import type { Handlers } from "../handlers";
import { planForCaller } from "./plan";
import { reflect } from "./reflect";
import { useScratchpad } from "./scratchpad";
import { useTodo } from "./todo";

export const PLANNER_HANDLERS: Pick<Handlers, keyof typeof PLANNER_METHODS> = {
  "plan.draft": planForCaller,
  "plan.reflect": reflect,
  todo: useTodo,
  scratchpad: useScratchpad,
};
