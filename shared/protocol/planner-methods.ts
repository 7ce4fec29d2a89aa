export const PLANNER_METHODS = {};
