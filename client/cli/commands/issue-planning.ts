import type { CommandSpec } from "../command";

export const ISSUE_PLANNING_COMMANDS: CommandSpec[] = [];
