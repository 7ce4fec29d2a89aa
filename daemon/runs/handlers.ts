import type { RUN_METHODS } from "../../shared/protocol/run-methods";
import type { Handlers } from "../handlers";

export const RUN_HANDLERS: Pick<Handlers, keyof typeof RUN_METHODS> = {};
