export const ACTION_METHODS = {};
