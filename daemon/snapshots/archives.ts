// The entry of the bundle that reads and writes archives. It runs in a worker.
export { type ApplyRequest, applyRollback } from "./apply";
export { archiveWorkspace, type SnapshotRequest } from "./capture";
export { noteExposed, type PlanRequest, planRollback } from "./plan";
export { type PrepareRequest, prepareRollback } from "./prepare";
