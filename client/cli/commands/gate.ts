import type { CommandSpec } from "../command";

export const GATE_COMMANDS: CommandSpec[] = [];
