import type { CommandSpec } from "../command";

export const PLANNER_COMMANDS: CommandSpec[] = [];
