import type { CommandSpec } from "../command";

export const SNAPSHOT_COMMANDS: CommandSpec[] = [];
