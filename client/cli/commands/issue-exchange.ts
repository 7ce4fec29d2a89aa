import type { CommandSpec } from "../command";

export const ISSUE_EXCHANGE_COMMANDS: CommandSpec[] = [];
