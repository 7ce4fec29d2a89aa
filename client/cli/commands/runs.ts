import type { CommandSpec } from "../command";

export const RUN_COMMANDS: CommandSpec[] = [];
