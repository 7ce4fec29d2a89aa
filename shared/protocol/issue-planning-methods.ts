export const ISSUE_PLANNING_METHODS = {};
