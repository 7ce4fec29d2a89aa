export { type ErrorCode, EXIT, exitCodeOf, UserError } from "../shared/errors";
export type { MethodName, Params, Result } from "../shared/protocol/methods";
export type * from "../shared/protocol/results";
export type { Assessment, Conflict, DoctorReport, Outcome, Reason } from "../shared/schemas/doctor";
export { Client, type ClientOptions, type Subscription } from "./client";
export type { CallOptions } from "./connection";
