import type { FORMAL_METHODS } from "../../shared/protocol/formal";
import type { Handlers } from "../handlers";

export const FORMAL_HANDLERS: Pick<Handlers, keyof typeof FORMAL_METHODS> = {};
