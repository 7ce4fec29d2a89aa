import type { ACTION_METHODS } from "../../shared/protocol/action-methods";
import type { Handlers } from "../handlers";

export const ACTION_HANDLERS: Pick<Handlers, keyof typeof ACTION_METHODS> = {};
