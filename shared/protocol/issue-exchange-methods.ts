export const ISSUE_EXCHANGE_METHODS = {};
