export const FORMAL_METHODS = {};
