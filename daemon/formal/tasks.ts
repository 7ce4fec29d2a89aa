export const FORMAL_TASKS = {};
