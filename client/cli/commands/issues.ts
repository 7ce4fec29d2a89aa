import type { CommandSpec } from "../command";

export const ISSUE_COMMANDS: CommandSpec[] = [];
