import type { SNAPSHOT_METHODS } from "../../shared/protocol/snapshots";
import type { Handlers } from "../handlers";

export const SNAPSHOT_HANDLERS: Pick<Handlers, keyof typeof SNAPSHOT_METHODS> = {};
