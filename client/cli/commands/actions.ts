import type { CommandSpec } from "../command";

export const ACTION_COMMANDS: CommandSpec[] = [];
