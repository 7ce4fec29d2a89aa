import type { CommandSpec } from "../command";

export const FORMAL_COMMANDS: CommandSpec[] = [];
