import type { Tool } from "./tool";

export const PLANNER_TOOLS: Tool[] = [];
