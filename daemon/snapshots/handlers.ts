import type { SNAPSHOT_METHODS } from "../../shared/protocol/snapshot-methods";
import type { Handlers } from "../handlers";
import { rollback } from "./rollback";
import { snapshot } from "./snapshot";

export const SNAPSHOT_HANDLERS: Pick<Handlers, keyof typeof SNAPSHOT_METHODS> = { snapshot, rollback };
