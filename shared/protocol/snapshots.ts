export const SNAPSHOT_METHODS = {};
