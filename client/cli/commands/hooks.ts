import type { CommandSpec } from "../command";

export const HOOK_COMMANDS: CommandSpec[] = [];
